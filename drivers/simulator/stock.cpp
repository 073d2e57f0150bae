#include "drivers/simulator/stock.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace pondwatch::sim {
namespace {

constexpr double natural_deaths_per_day = 0.002;
constexpr double suffocated_per_hour = 0.005;  // In water with no oxygen at all.
constexpr double moult_cycle_h = 11 * 24;

// 0 at `none`, 1 at `full` and beyond.
double ramp(double value, double none, double full) { return std::clamp((value - none) / (full - none), 0.0, 1.0); }

Limits oxygen_limits(const Species& species) { return species.bands[Quantity::oxygen].under.value_or(Limits{5, 4, 3}); }

double temperature_appetite(const Band& band, double temperature_c) {
  if (!band.under || !band.over) return 1;
  const double best = std::lerp(band.under->front(), band.over->front(), 0.7);
  const double slowed = std::pow(1.035, std::min(0.0, temperature_c - best) + 1);
  return slowed * ramp(temperature_c, band.under->back(), band.under->front()) *
         ramp(temperature_c, band.over->back(), band.over->front());
}

}  // namespace

Stock::Stock(Species species, const PondTraits& traits, std::uint64_t seed)
    : species_(std::move(species)),
      traits_(traits),
      random_(random_for(PondPart::stock, seed)),
      count_(traits.count),
      mean_weight_g_(traits.mean_weight_g),
      moult_phase_(random_.uniform(0, 1)) {}

void Stock::step(double oxygen_mg_l, double hours) {
  const double severe = oxygen_limits(species_).back();
  count_ *= 1 - (natural_deaths_per_day / 24 + suffocated_per_hour * ramp(oxygen_mg_l, severe / 6, 0)) * hours;
  stress_ += (ramp(oxygen_mg_l, severe, 0) - stress_) * hours / 12;
  moult_phase_ += hours / moult_cycle_h;
  wander(condition_, 0.12 * traits_.variability, 200, hours, random_);
  wander(whim_, 0.05 * traits_.variability, 2, hours, random_);
}

void Stock::restock(double count, double mean_weight_g) {
  count_ = count;
  mean_weight_g_ = mean_weight_g;
}

double Stock::table_g() const {
  return biomass_g() * species_.feed_table.percent_per_day(mean_weight_g_).value_or(2) / 100;
}

double Stock::appetite_g(double oxygen_mg_l, double temperature_c, int meals_per_day) const {
  const auto limits = oxygen_limits(species_);
  const double water = ramp(oxygen_mg_l, limits.back() / 2, limits.front()) *
                       temperature_appetite(species_.bands[Quantity::temperature], temperature_c);
  const double moult = 1 + 0.06 * traits_.variability * std::sin(2 * std::numbers::pi * moult_phase_);
  return table_g() / meals_per_day * traits_.appetite * water * (1 - 0.5 * stress_) * moult *
         std::exp(condition_ + whim_);
}

void Stock::eat(double grams) {
  if (count_ >= 1) mean_weight_g_ += grams / traits_.feed_conversion / count_;
}

}  // namespace pondwatch::sim
