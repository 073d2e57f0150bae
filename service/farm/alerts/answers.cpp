#include "service/farm/alerts/answers.hpp"

#include <algorithm>

namespace pondwatch {
namespace {

constexpr double answer_rounding = 1e-9;

}  // namespace

bool oxygen_has_fallen(double seen, double now) { return seen - now >= std::max(seen / 3, 0.3) - answer_rounding; }

std::optional<Lapse> lapse_for_value(const Alert& alert, const Band& band, std::string_view sensor, double value) {
  if (!alert.answered() || band.level(value) == Level::none) return std::nullopt;
  const auto& seen = alert.answered_values;
  const auto own = seen.find(sensor);
  if (band.level(value) == Level::severe && (own == seen.end() || band.level(own->second) != Level::severe)) {
    return Lapse{Lapse::Cause::another_sensor, std::string(sensor), value};
  }
  if (alert.subject.quantity != Quantity::oxygen || !band.on_low_side(value) || seen.empty()) return std::nullopt;
  // A sensor is held to its own value, or a fouled one that reads lower would hide a good one's fall.
  const double lowest = std::ranges::min_element(seen, {}, &ValuesBySensor::value_type::second)->second;
  const double before = own != seen.end() && band.level(own->second) == Level::severe ? own->second : lowest;
  if (!oxygen_has_fallen(before, value)) return std::nullopt;
  return Lapse{Lapse::Cause::fallen, std::string(sensor), value, before};
}

bool acknowledged_for(const Alert& alert, Millis span, Time now) {
  return alert.acknowledged_by && !alert.shelved_until && now - alert.answered_at.value_or(alert.time) >= span;
}

SinceAnswer progress_since_answer(const Alert& alert, const Band& band, const ValuesBySensor& values) {
  if (values.empty()) return SinceAnswer::no_better;
  auto progress = SinceAnswer::not_severe;
  for (const auto& [sensor, value] : values) {
    if (band.level(value) != Level::severe) continue;
    const auto before = alert.answered_values.find(sensor);
    if (before == alert.answered_values.end()) return SinceAnswer::no_better;
    const double gain = band.on_low_side(value) ? value - before->second : before->second - value;
    if (gain < clearing_margin(alert.subject.quantity.value(), band) - answer_rounding) return SinceAnswer::no_better;
    progress = SinceAnswer::better;
  }
  return progress;
}

}  // namespace pondwatch
