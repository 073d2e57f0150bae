#include "drivers/runner/pond_water.hpp"

#include <algorithm>

#include "proto/devices/salinity.hpp"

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
  Surroundings water{known[Quantity::temperature].fresh(steady), known[Quantity::salinity].fresh(steady),
                     farm_.altitude_m};
  if (!water.temperature_c) water.temperature_c = probe.temperature_c;
  if (!water.salinity_ppt) water.salinity_ppt = farm_.find(probe.pond)->salinity_ppt;
  // Salinity changes over days, so an old value is far better than assuming fresh water.
  if (!water.salinity_ppt) water.salinity_ppt = known[Quantity::salinity].value;
  if (!water.salinity_ppt) water.salinity_ppt = salinity_of_species(*farm_.find(probe.pond));
  return water;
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
