#pragma once

#include <optional>

#include "service/farm/feeding/settings.hpp"

namespace pondwatch::feeding {

// A crop as its records leave it.
struct CropState {
  Time since;  // Of the record that led here.
  std::size_t crop = 0;
  Time stocked_at;
  double stocked_count = 0;
  double stocked_weight_g = 0;
  bool blind_plan = false;  // Stocked as post-larvae, and not yet weighed at a size that the feed table covers.
  bool ended = false;
  double count = 0;
  double weighed_g = 0;
  Time weighed_at;
  std::optional<double> daily_gain_g;
  bool gain_is_typical = false;  // Not measured from a much smaller size, where animals gain less a day.
  double dead_count = 0;
  double harvested_count = 0;
  double harvested_kg = 0;
};

// Weight is not projected further than this, so that a forgotten pond's ration stops growing.
inline constexpr int projection_limit_days = 21;

int crop_day(const CropState& state, Time time);
bool starts_blind(const PondContext& context, double mean_weight_g);
bool is_blind(const PondContext& context, const CropState& state, Time time);
// Whole days since the last weighing or the end of blind feeding, whichever is later.
int days_unweighed(const PondContext& context, const CropState& state, Time time);

// Moves in whole days, so that the meals of one day agree.
double projected_weight_g(const PondContext& context, const CropState& state, Time time);
// The most that the animals could weigh by now, had everything gone well.
double heaviest_weight_g(const PondContext& context, const CropState& state, Time time);

// A day's feed from the table. nullopt for a species without one.
std::optional<double> table_day_g(const PondContext& context, double count, double mean_weight_g);
// One meal, from the blind plan or the table.
std::optional<double> table_meal_g(const PondContext& context, const CropState& state, Time time);

}  // namespace pondwatch::feeding
