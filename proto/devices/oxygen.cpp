#include "proto/devices/oxygen.hpp"

#include <algorithm>

#include "proto/types/chemistry.hpp"

namespace pondwatch {

UsualSalinity usual_salinity(const PondSettings& pond) {
  // A sea cucumber lives only in sea water. Whiteleg shrimp are farmed in anything from fresh water to the sea.
  return {pond.salinity_ppt, pond.species.name == "sea_cucumber" ? std::optional(32.0) : std::nullopt};
}

std::optional<double> UsualSalinity::for_oxygen(std::optional<double> recent, std::optional<double> old) const {
  if (recent) return recent;
  // Either may be out of date, and saltier water holds less oxygen.
  return old || configured ? std::max(old, configured) : of_species;
}

std::optional<double> oxygen_in_pond(const OxygenMeasurement& measured, const Surroundings& water) {
  const auto saturated_at = [&](double temperature_c) {
    return oxygen_saturation_mg_l(temperature_c, water.salinity_ppt.value_or(0), water.altitude_m);
  };
  if (measured.saturation && water.temperature_c) {
    const double from_saturation = *measured.saturation * saturated_at(*water.temperature_c);
    return std::min(from_saturation, measured.mg_l.value_or(from_saturation));
  }
  if (!measured.mg_l || !measured.for_fresh_water) return measured.mg_l;
  const double temperature_c = water.temperature_c.value_or(25);  // The ratio moves by 2% over 10 °C at most.
  return *measured.mg_l * saturated_at(temperature_c) / oxygen_saturation_mg_l(temperature_c, 0);
}

double without_zero_drift(double oxygen_mg_l) {
  constexpr double largest_drift_mg_l = 0.3;
  return oxygen_mg_l <= 0 && oxygen_mg_l > -largest_drift_mg_l ? 0 : oxygen_mg_l;
}

}  // namespace pondwatch
