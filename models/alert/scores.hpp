#pragma once

#include <cmath>
#include <optional>

#include "models/common/confusion.hpp"
#include "proto/types/bands.hpp"
#include "proto/types/forecast.hpp"

// Tallies of how forecasts turned out. Each figure is nullopt until there is something to count.
namespace pondwatch::alert {

inline std::optional<double> share_of(double part, double whole) {
  return whole > 0 ? std::optional(part / whole) : std::nullopt;
}

// The forecast level against the worst level through the horizon.
struct LevelScore {
  // By Level. What happened is never `unknown`, so a missing forecast counts as a wrong one.
  Confusion confusion{static_cast<std::size_t>(Level::severe) + 1};

  void add(Level truth, Level forecast) {
    confusion.add(static_cast<std::size_t>(truth), static_cast<std::size_t>(forecast));
  }
  [[nodiscard]] double total() const { return confusion.total(); }
  // Each is the mean over the levels that happened or were forecast.
  [[nodiscard]] std::optional<double> f1() const { return mean_over_levels(&Confusion::f1); }
  [[nodiscard]] std::optional<double> precision() const { return mean_over_levels(&Confusion::precision); }
  [[nodiscard]] std::optional<double> recall() const { return mean_over_levels(&Confusion::recall); }
  [[nodiscard]] std::optional<double> accuracy() const {
    return total() > 0 ? std::optional(confusion.accuracy()) : std::nullopt;
  }

  LevelScore& operator+=(const LevelScore& other) {
    confusion += other.confusion;
    return *this;
  }

 private:
  [[nodiscard]] std::optional<double> mean_over_levels(Confusion::ClassFigure figure) const {
    if (total() == 0) return std::nullopt;
    return confusion.macro_mean(figure, static_cast<std::size_t>(Level::none));
  }
};

// An episode is a quarter of an hour of severe water after three hours with none. It is warned of if a warning began
// 28 to 180 minutes before it. A warning is false if there was no severe water within three hours either side.
struct WarningScore {
  double episodes = 0;
  double warned = 0;
  double forewarned = 0;  // Also those whose warning began earlier and still stood.
  double lead_min = 0;    // Summed over the forewarned.
  double warnings = 0;
  double false_warnings = 0;
  double weeks = 0;

  [[nodiscard]] std::optional<double> warned_share() const { return share_of(warned, episodes); }
  [[nodiscard]] std::optional<double> forewarned_share() const { return share_of(forewarned, episodes); }
  [[nodiscard]] std::optional<double> mean_lead_min() const { return share_of(lead_min, forewarned); }
  [[nodiscard]] std::optional<double> false_per_week() const { return share_of(false_warnings, weeks); }

  WarningScore& operator+=(const WarningScore& other) {
    episodes += other.episodes;
    warned += other.warned;
    forewarned += other.forewarned;
    lead_min += other.lead_min;
    warnings += other.warnings;
    false_warnings += other.false_warnings;
    weeks += other.weeks;
    return *this;
  }
};

struct MeanOf {
  double sum = 0;
  double count = 0;

  void add(double value) { *this += {value, 1}; }
  [[nodiscard]] std::optional<double> mean() const { return share_of(sum, count); }

  MeanOf& operator+=(const MeanOf& other) {
    sum += other.sum;
    count += other.count;
    return *this;
  }
};

// The outlook at 21:00 against the lowest oxygen of the next 12 hours.
struct NightScore {
  MeanOf error;             // mg/L.
  MeanOf last_night_error;  // Of "the same as last night", on the same nights.
  MeanOf in_range;
  MeanOf time_error_min;
  MeanOf crossing_right;      // Whether it said rightly that the severe limit would be crossed, or not.
  MeanOf crossing_error_min;  // Where it said so and it was.

  // The three figures that need only the two nights' lowest oxygen.
  void add(const Outlook& outlook, double lowest, double last_nights_lowest) {
    error.add(std::abs(outlook.min_do_mg_l - lowest));
    last_night_error.add(std::abs(last_nights_lowest - lowest));
    in_range.add(outlook.low <= lowest && lowest <= outlook.high ? 1 : 0);
  }

  NightScore& operator+=(const NightScore& other) {
    error += other.error;
    last_night_error += other.last_night_error;
    in_range += other.in_range;
    time_error_min += other.time_error_min;
    crossing_right += other.crossing_right;
    crossing_error_min += other.crossing_error_min;
    return *this;
  }
};

}  // namespace pondwatch::alert
