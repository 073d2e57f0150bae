#pragma once

#include <optional>
#include <span>

#include "service/farm/records/appetite_trend.hpp"
#include "service/farm/records/evidence.hpp"

namespace pondwatch::feeding {

// The share of the table that one crop's trays and meal records call for. It is worked out by going through the
// feedings and the crop's records in order, so a copy can be kept when the old ones are dropped, and taken further.
class Appetite {
 public:
  // Where the last evidence left it.
  struct Level {
    Eaten meal;            // The one that gave the evidence; its share is what the next ones should get.
    double tray_step = 1;  // The part of that share that its trays added or took off.
  };

  // `states` are all of the crop's, and `feedings` those that it has not seen yet.
  void follow(const PondContext& context, std::span<const CropState> states, std::span<const FeedingEvent> feedings);
  void follow_records(const PondContext& context, std::span<const CropState> states, Time until);

  // nullopt without evidence. Old evidence fades back to the table.
  [[nodiscard]] std::optional<double> share_at(Time time) const;
  [[nodiscard]] const std::optional<Level>& level() const { return level_; }
  // What trays have taken off during the present run of meals in bad water. It ends with that water.
  [[nodiscard]] double bad_water_factor() const { return bad_water_factor_; }
  [[nodiscard]] const AppetiteTrend& trend() const { return trend_; }

 private:
  void take(const PondContext& context, const CropState& crop, const FeedingEvent& event);
  void take_tray(const PondContext& context, Eaten meal, double offered_share, double leftover_pct);
  void take_record(const PondContext& context, const CropState& before, const CropState& after);
  void set_level(Eaten meal, double share, double tray_step = 1);

  std::optional<Level> level_;
  std::size_t empty_trays_ = 0;  // Since the last cut.
  bool recovering_ = false;      // From a deep or lasting one.
  double bad_water_factor_ = 1;
  std::size_t states_followed_ = 1;
  AppetiteTrend trend_;
};

}  // namespace pondwatch::feeding
