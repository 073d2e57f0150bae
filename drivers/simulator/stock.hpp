#pragma once

#include "drivers/simulator/traits.hpp"

namespace pondwatch::sim {

// The animals: they eat to appetite, grow on what they eat, and die slowly, or fast without oxygen.
class Stock {
 public:
  Stock(Species species, const PondTraits& traits, std::uint64_t seed);

  void step(double oxygen_mg_l, double hours);
  void restock(double count, double mean_weight_g);

  // What the species' table gives for a day; 2% of the biomass for a species without one.
  [[nodiscard]] double table_g() const;
  // What they would eat of a meal that is one of `meals_per_day`.
  [[nodiscard]] double appetite_g(double oxygen_mg_l, double temperature_c, int meals_per_day) const;
  void eat(double grams);

  [[nodiscard]] double count() const { return count_; }
  [[nodiscard]] double mean_weight_g() const { return mean_weight_g_; }
  [[nodiscard]] double biomass_g() const { return count_ * mean_weight_g_; }

 private:
  Species species_;
  PondTraits traits_;
  SeededRandom random_;
  double count_;
  double mean_weight_g_;
  double moult_phase_;    // In cycles.
  double condition_ = 0;  // Appetite's departure from the usual over days,
  double whim_ = 0;       // and from meal to meal.
  double stress_ = 0;     // Lingers after a shortage of oxygen.
};

}  // namespace pondwatch::sim
