#include "models/alert/synthetic_crashes.hpp"

#include <algorithm>
#include <array>
#include <numbers>

namespace pondwatch::alert {
namespace {
constexpr int synthetic_pond_count = 192;
constexpr Millis synthetic_pond_span = 6 * 24h;

struct CrashRanges {
  double lowest_middle;
  double highest_middle;
  double unit;  // A large change for one hour.
  double floor;
};

CrashRanges crash_ranges(Quantity quantity) {
  return quantity == Quantity::oxygen ? CrashRanges{4.5, 11, 1, 0.3}
         : quantity == Quantity::ph   ? CrashRanges{7, 8.8, 0.15, 3}
                                      : CrashRanges{10, 32, 0.7, 0.3};
}

// Calm, then a steady run away from it, a pause, and the way back.
struct Crash {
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

Crash next_crash(Quantity quantity, double after_h, SeededRandom& random) {
  const double per_hour = crash_ranges(quantity).unit * 0.4 * std::pow(15, random.uniform());
  const double size = crash_ranges(quantity).unit * random.uniform(4, 11);
  const bool falls = quantity == Quantity::oxygen || random.chance(0.5);
  return {after_h + 1 + 70 * std::pow(random.uniform(), 2), std::min(size / per_hour, 12.), random.uniform(0, 0.5),
          random.uniform(0.5, 2), falls ? -size : size};
}

std::vector<Point> synthetic_points(Quantity quantity, SeededRandom& random) {
  constexpr std::array<Millis, 6> intervals{2min, 2min, 5min, 15min, 15min, 30min};
  const auto ranges = crash_ranges(quantity);
  const Millis interval = intervals[random.below(intervals.size())];
  const double middle = random.uniform(ranges.lowest_middle, ranges.highest_middle);
  const double swing = 5 * ranges.unit * std::pow(random.uniform(), 2);
  const double peak_h = 16 + 2 * random.normal();
  const double noise = 0.06 * ranges.unit * std::pow(random.uniform(), 2);
  // One with a wide daily swing is practice enough without a crash.
  const bool eventful = swing < 2 * ranges.unit || random.chance(0.3);

  std::vector<Point> points;
  Crash crash = next_crash(quantity, 0, random);
  for (Millis time{}; time < synthetic_pond_span; time += interval) {
    const double hours = to_hours(time);
    if (hours > crash.end_h()) crash = next_crash(quantity, hours, random);
    const double value =
        middle + swing * std::cos(2 * std::numbers::pi * (hours - peak_h) / 24) + (eventful ? crash.offset(hours) : 0);
    points.push_back({ticks(time), static_cast<float>(std::max(value, ranges.floor) + noise * random.normal())});
  }
  return points;
}
}  // namespace

std::vector<WaterSeries> synthetic_crash_ponds(Quantity quantity, SeededRandom& random) {
  std::vector<WaterSeries> ponds(synthetic_pond_count);
  for (auto& pond : ponds) pond.points[quantity] = synthetic_points(quantity, random);
  return ponds;
}

}  // namespace pondwatch::alert
