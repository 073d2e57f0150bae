#pragma once

#include <algorithm>

#include "models/alert/series.hpp"

// The simple rules that forecasts are scored beside, by `evaluate` and on the farm alike. The third, "no change",
// is just Band::level().
namespace pondwatch::alert {

// The last hour's change goes on through the horizon.
inline Level trend_level(const Band& band, double value, double last_hours_change, Tick horizon) {
  return std::max(band.level(value), band.level(value + last_hours_change * horizon / ticks(1h)));
}

// How far inside the severe limit the threshold rule warns: under 3.5 mg/L for a limit of 3.
constexpr double threshold_margin(Quantity quantity) { return quantity == Quantity::ph ? 0.1 : 0.5; }

inline Level threshold_level(Quantity quantity, const Band& band, double value) {
  return band.level(value, threshold_margin(quantity)) == Level::severe ? Level::severe : band.level(value);
}

// A rule warns whenever it forecasts severe water after more than this time without doing so.
inline constexpr Tick rule_warning_gap = ticks(1h);

}  // namespace pondwatch::alert
