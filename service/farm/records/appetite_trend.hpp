#pragma once

#include <optional>
#include <vector>

#include "proto/base/time.hpp"
#include "proto/types/bands.hpp"

namespace pondwatch::feeding {

// What the animals ate as a share of the table, and in what water: at one meal, or on average over several.
struct Eaten {
  Time time;  // Of the last of them.
  double share = 0;
  std::optional<double> temperature_c;
  std::optional<double> do_mg_l;
};

struct AppetiteFall {
  Time since;
  double share_before = 0;  // Of the table.
  double share_left = 0;    // Of that, over the day in which it was noticed.
};

// What the last days' meals say about the animals' health and number.
class AppetiteTrend {
 public:
  // After this, a lower appetite is the pond's new normal.
  static constexpr Millis fall_lasts = 7 * 24h;

  // At every meal time, whether or not anything was fed or checked. Its share is not read.
  void add_water(const Bands& bands, Eaten water);
  // `wanted_more` if the trays were emptied, so that the share understates the appetite.
  void add(const Bands& bands, const Eaten& meal, bool wanted_more);
  // A row of a feed log, which raises no alert and has a count of its own.
  void add_logged(const Eaten& day);
  // The table was wrong, and the same grams are this much more of the right one.
  void rescale(double factor);
  // The animals were counted, so appetite implies that number from here on.
  void counted();
  // A record has accounted for the fall, and this share is normal now.
  void explain_fall(double share);

  // The mean of the last ten days or so, a present fall left out.
  [[nodiscard]] std::optional<double> usual_share() const;
  // The share at which the count was last known.
  [[nodiscard]] double counted_share() const;
  // A fall that has lasted, and that the water does not explain.
  [[nodiscard]] const std::optional<AppetiteFall>& fall() const { return fall_; }
  // The last three days over counted_share(), once there are that many; never over 1.
  [[nodiscard]] std::optional<Eaten> implied_share() const;
  // Whether that has been so low for so long that animals have to be missing.
  [[nodiscard]] bool implies_losses() const { return implies_losses_; }

  // For packing.hpp.
  void each_field(auto& visit) {
    auto& [a, b, c, d, e, f, g, h, i] = *this;
    visit(a, b, c, d, e, f, g, h, i);
  }

 private:
  [[nodiscard]] std::optional<Eaten> mean_between(Time after, Time until) const;
  [[nodiscard]] Time last_day_from() const;
  void remember(const Eaten& meal);
  void look_for_fall(const Bands& bands);
  void compare(const Bands& bands, Time from, const std::optional<Eaten>& before, double limit);
  void review_fall(const Bands& bands, bool wanted_more);
  void review_losses(const Bands& bands, bool wanted_more);

  std::vector<Eaten> meals_;  // Of the last days, by time,
  std::vector<Eaten> water_;  // as is this.
  std::optional<Eaten> usual_;
  std::optional<Eaten> counted_;
  std::optional<Time> counting_since_;
  std::optional<Eaten> before_bad_water_;  // Appetite has to come back to this when the water does.
  std::optional<AppetiteFall> fall_;
  int passing_falls_ = 0;  // Those that ended by themselves.
  bool implies_losses_ = false;
};

}  // namespace pondwatch::feeding
