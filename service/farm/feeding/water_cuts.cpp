#include "service/farm/feeding/water_cuts.hpp"

#include <algorithm>
#include <numeric>

#include "service/farm/feeding/reasons.hpp"

namespace pondwatch::feeding {
namespace {

constexpr std::size_t light_limit = 0;
constexpr std::size_t medium_limit = 1;
constexpr std::size_t severe_limit = 2;
constexpr double severe_chemistry_factor = 0.5;

std::optional<Adjustment> oxygen_cut(const PondContext& context, const MealWater& water) {
  const auto& band = context.pond.species.bands[Quantity::oxygen];
  if (!band.under) return std::nullopt;
  const bool too_much = water.oxygen && band.over && water.oxygen->value > band.over->front();
  const auto do_mg_l = known_oxygen(context, water);
  const auto level = std::max(too_much ? Level::none : water.alarms[Quantity::oxygen],
                              do_mg_l ? band.low_level(*do_mg_l) : Level::none);
  if (level == Level::severe) return Adjustment{std::string(reason::low_oxygen), 0};
  if (!do_mg_l && !context.pond.read_by_hand) return Adjustment{std::string(reason::oxygen_unknown), 0};
  if (level != Level::medium) return std::nullopt;
  return Adjustment{std::string(reason::low_oxygen), context.feeding.low_oxygen_factor};
}

// For whiteleg shrimp: less under 20 °C and none under 18; less over 32 and none over 34.
std::optional<Adjustment> temperature_cut(const PondContext& context, const MealWater& water) {
  if (!water.temperature) return std::nullopt;
  const double temperature_c = water.temperature->value;
  const auto& [under, over] = context.pond.species.bands[Quantity::temperature];
  if (under && temperature_c < (*under)[medium_limit]) {
    const bool too_cold = temperature_c < std::midpoint((*under)[medium_limit], (*under)[severe_limit]);
    return Adjustment{std::string(reason::cold), too_cold ? 0 : context.feeding.cold_factor};
  }
  if (over && temperature_c > (*over)[light_limit]) {
    const bool too_warm = temperature_c > (*over)[medium_limit];
    return Adjustment{std::string(reason::warm), too_warm ? 0 : context.feeding.warm_factor};
  }
  return std::nullopt;
}

// Ammonia and pH stay bad for days, through which the animals have to eat something. They rise together, so the meal is
// halved once for both.
std::optional<Adjustment> other_alarm_cut(const MealWater& water) {
  std::optional<Adjustment> cut;
  for (const auto quantity : all_quantities) {
    if (water.alarms[quantity] != Level::severe) continue;
    const bool is_ammonia = quantity == Quantity::ammonia || quantity == Quantity::total_ammonia;
    if (!is_ammonia && quantity != Quantity::ph) return Adjustment{std::string(reason::severe_alarm), 0};
    if (is_ammonia || !cut) cut = {std::string(is_ammonia ? reason::ammonia : reason::ph), severe_chemistry_factor};
  }
  return cut;
}

}  // namespace

std::optional<double> known_oxygen(const PondContext& context, const MealWater& water) {
  const bool known = water.oxygen && (context.pond.read_by_hand || water.oxygen->age <= context.feeding.oxygen_max_age);
  return known ? std::optional(water.oxygen->value) : std::nullopt;
}

std::vector<Adjustment> water_cuts(const PondContext& context, const MealWater& water) {
  std::vector<Adjustment> cuts;
  for (const auto& cut : {oxygen_cut(context, water), temperature_cut(context, water)}) {
    if (cut) cuts.push_back(*cut);
  }
  const bool withheld = std::ranges::any_of(
      cuts, [](const Adjustment& cut) { return cut.factor == 0 && reason::is_bad_water(cut.reason); });
  if (const auto cut = withheld ? std::nullopt : other_alarm_cut(water)) cuts.push_back(*cut);
  return cuts;
}

}  // namespace pondwatch::feeding
