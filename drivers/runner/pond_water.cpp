#include "drivers/runner/pond_water.hpp"

#include <algorithm>

#include "proto/devices/oxygen.hpp"

namespace pondwatch {
namespace {
constexpr std::array compensating_quantities{Quantity::temperature, Quantity::salinity};
constexpr Millis compensation_lasts = 10min;
}  // namespace

void PondWater::note(const ProbeSettings& probe, const Values& values, Millis steady) {
  for (const auto quantity : compensating_quantities) {
    if (!values[quantity]) continue;
    ponds_[probe.pond][quantity] = {values[quantity], steady + std::max(compensation_lasts, 2 * probe.interval)};
  }
}

Surroundings PondWater::around(const ProbeSettings& probe, Millis steady) const {
  const auto found = ponds_.find(probe.pond);
  const auto known = found == ponds_.end() ? PerQuantity<Known>{} : found->second;
  const auto temperature = known[Quantity::temperature].fresh(steady);
  const auto& salinity = known[Quantity::salinity];
  return {.temperature_c = temperature ? temperature : probe.temperature_c,
          .salinity_ppt = usual_salinity(*farm_.find(probe.pond)).for_oxygen(salinity.fresh(steady), salinity.value),
          .altitude_m = farm_.altitude_m};
}

int reading_order(const ProbeSettings& probe) {
  if (probe.uses(Quantity::temperature)) return probe.gives(Quantity::salinity) ? 1 : 3;
  return probe.uses(Quantity::salinity) ? 2 : 0;
}

bool waits_for(const ProbeSettings& probe, const ProbeSettings& other) {
  return probe.pond == other.pond && reading_order(other) < reading_order(probe) &&
         std::ranges::any_of(compensating_quantities,
                             [&](Quantity quantity) { return probe.uses(quantity) && other.gives(quantity); });
}

}  // namespace pondwatch
