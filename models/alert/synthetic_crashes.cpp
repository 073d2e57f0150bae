#include "models/alert/synthetic_crashes.hpp"

#include <algorithm>
#include <array>
#include <numbers>

namespace pondwatch::alert {
namespace {
constexpr int drill_pond_count = 192;
constexpr Millis drill_length = 6 * 24h;

struct DrillRanges {
  double lowest_middle;
  double highest_middle;
  double unit;  // A large change for one hour.
  double floor;
};

DrillRanges drill_ranges(Quantity quantity) {
  return quantity == Quantity::oxygen ? DrillRanges{4.5, 11, 1, 0.3}
         : quantity == Quantity::ph   ? DrillRanges{7, 8.8, 0.15, 3}
                                      : DrillRanges{10, 32, 0.7, 0.3};
}

// Calm, then a steady run away from it, a pause, and the way back.
struct Runaway {
  double start_h = 0;
  double run_h = 0;
  double pause_h = 0;
  double back_h = 0;
  double size = 0;

  [[nodiscard]] double end_h() const { return start_h + run_h + pause_h + back_h; }
  [[nodiscard]] double offset(double hours) const {
    return size * std::clamp(std::min((hours - start_h) / run_h, (end_h() - hours) / back_h), 0., 1.);
  }
};

Runaway next_runaway(Quantity quantity, double after_h, SeededRandom& random) {
  const double per_hour = drill_ranges(quantity).unit * 0.4 * std::pow(15, random.uniform());
  const double size = drill_ranges(quantity).unit * random.uniform(4, 11);
  const bool falls = quantity == Quantity::oxygen || random.uniform() < 0.5;
  return {after_h + 1 + 70 * std::pow(random.uniform(), 2), std::min(size / per_hour, 12.), random.uniform(0, 0.5),
          random.uniform(0.5, 2), falls ? -size : size};
}

std::vector<Point> drill_points(Quantity quantity, SeededRandom& random) {
  constexpr std::array<Millis, 6> intervals{2min, 2min, 5min, 15min, 15min, 30min};
  const auto ranges = drill_ranges(quantity);
  const Millis interval = intervals[random.below(intervals.size())];
  const double middle = random.uniform(ranges.lowest_middle, ranges.highest_middle);
  const double swing = 5 * ranges.unit * std::pow(random.uniform(), 2);
  const double peak_h = 16 + 2 * random.normal();
  const double noise = 0.06 * ranges.unit * std::pow(random.uniform(), 2);
  // One with a wide daily swing is a drill by itself.
  const bool eventful = swing < 2 * ranges.unit || random.uniform() < 0.3;

  std::vector<Point> points;
  Runaway runaway = next_runaway(quantity, 0, random);
  for (Millis time{}; time < drill_length; time += interval) {
    const double hours = to_hours(time);
    if (hours > runaway.end_h()) runaway = next_runaway(quantity, hours, random);
    const double value = middle + swing * std::cos(2 * std::numbers::pi * (hours - peak_h) / 24) +
                         (eventful ? runaway.offset(hours) : 0);
    points.push_back({ticks(time), static_cast<float>(std::max(value, ranges.floor) + noise * random.normal())});
  }
  return points;
}
}  // namespace

std::vector<WaterSeries> drill_ponds(Quantity quantity, SeededRandom& random) {
  std::vector<WaterSeries> ponds(drill_pond_count);
  for (auto& pond : ponds) pond.points[quantity] = drill_points(quantity, random);
  return ponds;
}

}  // namespace pondwatch::alert
