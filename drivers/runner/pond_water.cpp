#include "drivers/runner/pond_water.hpp"

#include <algorithm>

#include "proto/devices/oxygen.hpp"

namespace pondwatch {
namespace {
constexpr std::array compensating_quantities{Quantity::temperature, Quantity::salinity};
constexpr Millis temperature_lasts = 10min;
}  // namespace

PondWater::PondWater(const FarmSettings& farm) : farm_(farm) {
  for (const auto& pond : farm.ponds()) ponds_.emplace(pond.id, Known{PondSalinity(usual_salinity(pond))});
}

void PondWater::note(const ProbeSettings& probe, const Values& values, Millis steady) {
  auto& known = ponds_.at(probe.pond);
  if (const auto salinity = values[Quantity::salinity]) known.salinity.note(probe.sensor, *salinity, steady);
  const auto temperature = values[Quantity::temperature];
  if (!temperature || around(probe, steady).with(values).temperature_c != temperature) return;
  known.temperature_c = temperature;
  known.temperature_stale_at = steady + std::max(temperature_lasts, 2 * probe.interval);
}

Surroundings PondWater::around(const ProbeSettings& probe, Millis steady) const {
  const auto& known = ponds_.at(probe.pond);
  const bool measured = known.temperature_c && steady < known.temperature_stale_at;
  return surroundings_in(*farm_.find(probe.pond), farm_.altitude_m,
                         measured ? known.temperature_c : probe.temperature_c, known.salinity, steady);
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
