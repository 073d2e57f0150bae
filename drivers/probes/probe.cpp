#include "drivers/probes/probe.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace pondwatch {

Reading measure(Probe& probe, const Surroundings& water, Millis steady) {
  auto reading = probe.read(water, steady);
  if (!reading) return {.faults = {{std::nullopt, reading.error().message}}};
  for (auto& value : reading->values.items) {
    if (value) value = std::round(*value * 1000) / 1000;  // As a float32, 7.6 is 7.599999904.
  }
  auto& oxygen = reading->values[Quantity::oxygen];
  if (oxygen) oxygen = without_zero_drift(*oxygen);
  screen(*reading);
  return *reading;
}

double salinity_from_conductivity(double ms_per_cm) {
  constexpr double standard_sea_water_ms_per_cm = 53.065;
  constexpr std::array a{0.0080, -0.1692, 25.3851, 14.0941, -7.0261, 2.7081};
  constexpr std::array b{0.0005, -0.0056, -0.0066, -0.0375, 0.0636, -0.0144};
  constexpr double warmth = (25 - 15) / (1 + 0.0162 * (25 - 15));
  if (!(ms_per_cm > 0)) return ms_per_cm;  // A negative value or NaN stays impossible.
  const double root = std::sqrt(ms_per_cm / standard_sea_water_ms_per_cm);
  double salinity = 0;
  for (std::size_t i = a.size(); i-- > 0;) salinity = salinity * root + a.at(i) + warmth * b.at(i);
  return std::max(salinity, 0.0);
}

}  // namespace pondwatch
