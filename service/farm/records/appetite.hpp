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
  [[nodiscard]] double bad_water_factor(Time time) const;
  // Whether that goes on in good water too, as appetite fell by more than the water explains.
  [[nodiscard]] bool outlasts_bad_water() const { return trend_.fall().has_value(); }
  [[nodiscard]] const AppetiteTrend& trend() const { return trend_; }

  // For packing.hpp.
  void each_field(auto& visit) {
    auto& [a, b, c, d, e, f, g, h] = *this;
    visit(a, b, c, d, e, f, g, h);
  }

 private:
  // Meals in bad water, with none in good water between.
  struct BadWater {
    Time since;
    Time checked_at;
    double factor = 1;
  };

  void take(const PondContext& context, const CropState& crop, const FeedingEvent& event);
  // In each, `meal` has what was eaten, and `offered` is a share of the table too.
  void take_evidence(const PondContext& context, Evidence::Kind kind, const Eaten& meal, double offered);
  void take_tray(const Bands& bands, const Eaten& meal, double offered, double most);
  void take_one_off(const PondContext& context, Eaten meal, double offered);
  void take_logged(const Eaten& meal);
  void take_bad_water(const Bands& bands, const FeedingEvent& event, Eaten meal, double table_g);
  void leave_bad_water(Time time);
  [[nodiscard]] double recovery_step(Time time, double offered) const;
  [[nodiscard]] double deepest_step(Time time, double offered) const;

  void take_record(const PondContext& context, const CropState& before, const CropState& after);
  void take_harvest(double change);
  void set_level(Eaten meal, double share, double tray_step = 1);

  std::optional<Level> level_;
  bool led_by_records_ = false;  // The last cut came from a record of what was eaten, and not from trays.
  bool recovering_ = false;      // From a deep or lasting cut,
  std::size_t empty_trays_ = 0;  // with this many since.
  bool last_logged_was_odd_ = false;
  std::optional<BadWater> bad_water_;
  std::size_t states_followed_ = 1;
  AppetiteTrend trend_;
};

}  // namespace pondwatch::feeding
