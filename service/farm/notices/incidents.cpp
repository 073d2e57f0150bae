#include "service/farm/notices/incidents.hpp"

#include <algorithm>

namespace pondwatch::notify {

Alert Incidents::update(const Alert& alert) {
  auto& [alerts, since, worst] = open_[alert.incident];
  std::erase_if(alerts, [&](const Alert& other) { return other.id == alert.id; });
  if (alert.level > Level::none) alerts.push_back(alert);
  since = std::min(since, alert.since);
  worst = std::max(worst, alert.worst);

  auto whole = alerts.empty() ? alert : std::ranges::max(alerts, {}, [](const Alert& one) { return urgency(one); });
  whole.since = since;
  whole.worst = worst;
  if (alerts.empty()) open_.erase(alert.incident);
  return whole;
}

}  // namespace pondwatch::notify
