#include "service/workbench/demo/narrator.hpp"

#include <fmt/core.h>

#include <ostream>

#include "service/farm/feeding/wording.hpp"
#include "service/farm/records/history.hpp"

namespace pondwatch::demo {

void Narrator::say(Time time, std::string_view label, std::string_view text) {
  out_ << fmt::format("{}  {:<15}{}\n", zone_.format(time, "%a %R"), label, text) << std::flush;
}

void Narrator::tell(const std::string& pond, const Alert& alert) {
  const bool forecast = alert.subject.kind == AlertKind::forecast;
  if (alert.event == AlertEvent::cleared) {
    if (forecast && alert.subject.quantity == Quantity::oxygen) warned_at_.erase(pond);
    if (told_.erase(alert.id) > 0 && !forecast) say(alert.time, "cleared", alert.message);
    return;
  }
  // `light` is on the dashboard most nights, and wakes nobody.
  if (alert.level < Level::medium) return;
  const auto [told, first] = told_.emplace(alert.id, alert.level);
  if (!first && alert.level <= told->second) return;
  told->second = alert.level;
  if (first) ++(forecast ? warnings_ : alarms_);
  say(alert.time, forecast ? "EARLY WARNING" : fmt::format("ALARM {}", name(alert.level)), alert.message);
  if (alert.subject.quantity == Quantity::oxygen) tell_lead(pond, alert);
}

void Narrator::tell_lead(const std::string& pond, const Alert& alert) {
  if (alert.subject.kind == AlertKind::forecast) warned_at_.emplace(pond, alert.time);
  if (alert.subject.kind != AlertKind::water || alert.level != Level::severe) return;
  if (const auto warned = warned_at_.extract(pond)) {
    say(alert.time, "",
        fmt::format("The warning came {:.0f} minutes earlier.", to_minutes(alert.time - warned.mapped())));
  }
}

void Narrator::tell(const std::string& pond, const FeedCommand& command, Time now) {
  const auto& texts = Texts::in("en");
  auto working = fmt::format("{} {}, table {}", feeding::mass(command.predicted_g.value_or(0)),
                             explain_basis(texts, command.basis), feeding::mass(command.table_g));
  for (const auto& step : command.adjustments) {
    working += fmt::format("; x {} for {}", feeding::figure(step.factor), explain_reason(texts, step.reason));
  }
  const bool fed = command.amount_g > 0;
  meals_ += fed ? 1 : 0;
  say(now, fed ? "MEAL" : "meal withheld",
      fmt::format("Pond {}: {} ({}).", pond, feeding::mass(command.amount_g), working));
}

void Narrator::tell(const std::string& pond, const FeedResult& result, Time now) {
  say(now, "feeder", fmt::format("Pond {}: {}, {}.", pond, name(result.status), feeding::mass(result.dispensed_g)));
}

void Narrator::sum_up(Millis span, std::size_t readings) {
  out_ << fmt::format("\nIn {:.1f} hours of farm time. Readings: {}. Early warnings: {}. Alarms: {}. Meals: {}.\n",
                      to_hours(span), readings, warnings_, alarms_, meals_)
       << std::flush;
}

}  // namespace pondwatch::demo
