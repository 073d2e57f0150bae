#pragma once

#include <optional>

#include "service/farm/feeding/settings.hpp"

namespace pondwatch::feeding {

// A crop as its records leave it.
struct CropState {
  enum class Cause : std::uint8_t { stocking, weighing, population, mortality, harvest };
  // What one animal was fed on a day of the crop, from which its ration may only rise slowly.
  struct Ramp {
    int day = 0;
    double each_g = 0;
  };

  Time since;  // Of the record that led here.
  Cause cause = Cause::stocking;
  std::size_t crop = 0;
  Time stocked_at;
  double stocked_count = 0;
  double stocked_weight_g = 0;
  bool blind_plan = false;  // Stocked as post-larvae, and not yet weighed at a size that the feed table covers.
  bool ended = false;
  double book_count = 0;           // Those stocked, less recorded deaths and harvests.
  double count = 0;                // The same from the last `population` record, if there is one,
  std::optional<Time> counted_at;  // which is of then.
  double expected_count = 0;       // `count`, less the unseen deaths of the survival curve up to `since`.
  double weighed_g = 0;
  Time weighed_at;
  std::optional<double> daily_gain_g;
  bool gain_is_typical = false;  // Not measured from a much smaller size, where animals gain less a day.
  double dead_count = 0;
  double harvested_count = 0;
  double harvested_kg = 0;
  std::optional<Ramp> ramp;
};

// Weight is not projected further than this, so that a forgotten pond's ration stops growing.
inline constexpr int projection_limit_days = 21;

int crop_day(const CropState& state, Time time);
bool starts_blind(const PondContext& context, double mean_weight_g);
bool is_blind(const PondContext& context, const CropState& state, Time time);
// Whole days since the last weighing or the end of blind feeding, whichever is later.
int days_unweighed(const PondContext& context, const CropState& state, Time time);

// The animals that the records and the survival curve lead one to expect. Like the weight, it moves in whole days, so
// that the meals of one day agree.
double expected_count(const PondContext& context, const CropState& state, Time time);
double projected_weight_g(const PondContext& context, const CropState& state, Time time);
// The most that the animals could weigh by now, had everything gone well.
double heaviest_weight_g(const PondContext& context, const CropState& state, Time time);

// A day's feed from the table. nullopt for a species without one.
std::optional<double> table_day_g(const PondContext& context, double count, double mean_weight_g);
// The same for a crop, from the blind plan or the table: for one animal, and for all that are expected.
std::optional<double> table_each_g(const PondContext& context, const CropState& state, Time time);
std::optional<double> table_day_g(const PondContext& context, const CropState& state, Time time);
// The most that one animal gets in a day while it moves from the blind plan to the table. Infinite otherwise.
double ramp_limit_each_g(const PondContext& context, const CropState& state, Time time);
// Where that move starts again, if the crop is weighed at this time.
std::optional<CropState::Ramp> ramp_from(const PondContext& context, const CropState& state, Time time);

}  // namespace pondwatch::feeding
