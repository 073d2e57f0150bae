#pragma once

#include <optional>

#include "models/common/confusion.hpp"
#include "proto/types/bands.hpp"
#include "proto/types/forecast.hpp"

// Tallies of how forecasts turned out. Each figure is nullopt until there is something to count.
namespace pondwatch::alert {

// The forecast level against the worst level through the horizon.
struct LevelScore {
  // By Level. What happened is never `unknown`, so a missing forecast counts as a wrong one.
  Confusion confusion{static_cast<std::size_t>(Level::severe) + 1};

  void add(Level truth, Level forecast);
  [[nodiscard]] double total() const { return confusion.total(); }
  // Each is the mean over the levels that happened or were forecast.
  [[nodiscard]] std::optional<double> f1() const;
  [[nodiscard]] std::optional<double> precision() const;
  [[nodiscard]] std::optional<double> recall() const;
  [[nodiscard]] std::optional<double> accuracy() const;
  LevelScore& operator+=(const LevelScore& other);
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

  [[nodiscard]] std::optional<double> warned_share() const;
  [[nodiscard]] std::optional<double> forewarned_share() const;
  [[nodiscard]] std::optional<double> mean_lead_min() const;
  [[nodiscard]] std::optional<double> false_per_week() const;
  WarningScore& operator+=(const WarningScore& other);
};

struct MeanOf {
  double sum = 0;
  double count = 0;

  void add(double value);
  [[nodiscard]] std::optional<double> mean() const;
  MeanOf& operator+=(const MeanOf& other);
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
  void add(const Outlook& outlook, double lowest, double last_nights_lowest);
  NightScore& operator+=(const NightScore& other);
};

}  // namespace pondwatch::alert
