#include "service/daemon/activity.hpp"

#include <nlohmann/json.hpp>

#include "proto/base/strings.hpp"
#include "proto/codec/messages.hpp"
#include "proto/system/log.hpp"
#include "service/farm/water/probe_track.hpp"

namespace pondwatch {

void Activity::count(const LoggedReading& stored) {
  if (any_known(stored.reading.values)) ++readings;
  if (stored.received - stored.time > late_after) ++late;
}

void Activity::refuse(std::string_view reason, std::string_view topic, std::string_view detail, Millis steady) {
  auto found = refusals.find(reason);
  if (found == refusals.end()) found = refusals.emplace(reason, Refusals{}).first;
  auto& entry = found->second;
  ++entry.count;
  news = true;
  if (entry.logged_at && steady - *entry.logged_at < 1min) return;
  entry.logged_at = steady;
  entry.example = printable(topic, 200) + (detail.empty() ? "" : ": " + printable(detail, 200));
  log::warning("refused ({} so far): {}, on {}", entry.count, reason, entry.example);
}

std::int64_t Activity::refused() const {
  std::int64_t total = 0;
  for (const auto& [reason, entry] : refusals) total += entry.count;
  return total;
}

std::string Activity::json() const {
  auto refused = nlohmann::json::array();
  for (const auto& [reason, entry] : refusals) {
    refused.push_back({{"reason", reason}, {"count", entry.count}, {"example", entry.example}});
  }
  auto devices = nlohmann::json::array();
  for (const auto& device : unassigned.list()) {
    devices.push_back({{"topic", device.topic},
                       {"format", name(device.format)},
                       {"device", device.device},
                       {"values", as_json(device.values)},
                       {"heard", rfc3339(device.heard)}});
  }
  return json_text({{"messages", messages},
                    {"readings", readings},
                    {"duplicates", duplicates},
                    {"late", late},
                    {"refused", refused},
                    {"unassigned", devices}});
}

}  // namespace pondwatch
