#include "service/web/pond_priority.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace pondwatch::web {
namespace {

template <class Wanted>
Level worst_alert(const State& state, Wanted wanted) {
  auto worst = Level::unknown;
  for (const auto& alert : state.alerts) {
    if (wanted(alert.subject.kind)) worst = std::max(worst, alert.level);
  }
  return worst;
}

// In steps of 0.5 mg/L, so that noise does not shuffle the list under the reader's finger.
double oxygen_headroom(const State& state, const Bands& bands) {
  constexpr double unknown = std::numeric_limits<double>::infinity();
  const auto& limits = bands[Quantity::oxygen].under;
  if (!limits) return unknown;
  const double lowest =
      std::min(state.values[Quantity::oxygen].value_or(unknown), state.outlook ? state.outlook->min_do_mg_l : unknown);
  return std::floor((lowest - limits->back()) / 0.5);
}

}  // namespace

Level outlook_level(const State& state, const Bands& bands) {
  return state.outlook ? bands[Quantity::oxygen].level(state.outlook->min_do_mg_l) : Level::unknown;
}

PondPriority pond_priority(const State& state, const Bands& bands) {
  if (state.dry) return PondPriority::dry;
  // An alarm outlives the probe that raised it, so open alerts count beside the levels.
  const auto measured = std::max(state.level, worst_alert(state, [](auto kind) { return kind == AlertKind::water; }));
  const auto soon = std::max(state.forecast ? state.forecast->level : Level::unknown,
                             worst_alert(state, [](auto kind) { return kind == AlertKind::forecast; }));
  const auto ahead = outlook_level(state, bands);
  const auto other =
      worst_alert(state, [](auto kind) { return kind != AlertKind::water && kind != AlertKind::forecast; });

  if (measured == Level::severe) return PondPriority::severe;
  if (soon == Level::severe) return PondPriority::severe_soon;
  if (!any_known(state.values)) return PondPriority::no_data;
  if (state.levels[Quantity::oxygen] == Level::unknown) return PondPriority::no_oxygen;
  if (ahead == Level::severe) return PondPriority::severe_ahead;
  if (measured == Level::medium) return PondPriority::medium;
  if (other >= Level::medium) return PondPriority::alert;
  if (std::max(soon, ahead) == Level::medium) return PondPriority::medium_ahead;
  if (state.level == Level::unknown) return PondPriority::partly_unknown;
  return measured == Level::light ? PondPriority::light : PondPriority::normal;
}

void sort_by_risk(std::vector<PondSnapshot>& ponds, const FarmSettings& farm) {
  std::erase_if(ponds, [&](const PondSnapshot& pond) { return farm.find(pond.id) == nullptr; });
  std::ranges::sort(ponds, {}, [&](const PondSnapshot& pond) {
    const auto* settings = farm.find(pond.id);  // Its address gives the config file's order.
    const auto& bands = settings->species.bands;
    return std::tuple(pond_priority(pond.state, bands), oxygen_headroom(pond.state, bands), settings);
  });
}

}  // namespace pondwatch::web
