#include "models/alert/examples.hpp"

#include <algorithm>
#include <array>
#include <numbers>

namespace pondwatch::alert {
namespace {
// A log of years counts as this many days, so that it cannot drown the others.
constexpr double most_days_per_pond = 90;
constexpr int synthetic_pond_count = 192;
constexpr Millis synthetic_pond_span = 6 * 24h;

double to_tenth(double value) { return std::round(value * 10) / 10; }

BandSide evenly_spaced_side(bool under, int index, double limit, double width) {
  BandSide side{.under = under};
  for (int i = 0; i < 3; ++i) side.limits[i] = to_tenth(limit + (under ? width : -width) * (index - i));
  return side;
}

// Depends on the present alone, so probabilities learnt from it stay true. Limits are round numbers, as farms set
// them, because a probe that reads in tenths often sits exactly on one.
BandSide random_side(Quantity quantity, const Band& own, double value, SeededRandom& random) {
  const bool oxygen = quantity == Quantity::oxygen;
  const double choice = random.uniform();
  if (own.watched() && choice < (oxygen ? 0.35 : 0.15))
    return BandSide::nearest(oxygen && own.under ? Band{own.under} : own, value);
  const double width = oxygen                     ? random.uniform(0.5, 1.5)
                       : quantity == Quantity::ph ? random.uniform(0.2, 1)
                                                  : random.uniform(1, 4);
  if (oxygen && choice < 0.7) return evenly_spaced_side(true, 2, random.uniform(1.5, 5.5), width);

  const bool under = random.uniform() < (oxygen ? 0.8 : 0.5);
  // Two statements, because the order of two draws in one expression is the compiler's choice.
  const double exponential = -std::log(1 - random.uniform());
  const double distance = exponential * (random.chance(0.2) ? 10 : 2);
  const double limit = from_scale(quantity, under, to_scale(quantity, under, value) - static_cast<float>(distance));
  const auto side = evenly_spaced_side(under, static_cast<int>(random.below(3)), limit, width);
  return oxygen && side.limits[2] < 0.5 ? evenly_spaced_side(true, 2, 0.5, width) : side;
}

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

ExampleSource::ExampleSource(std::span<const WaterSeries> ponds, Quantity quantity, Tick ahead,
                             const SpanFilter& filter)
    : ponds_(ponds), quantity_(quantity), ahead_(ahead), usable_(ponds.size()) {
  double sum = 0;
  for (std::size_t pond = 0; pond < ponds.size(); ++pond) {
    const Points all = ponds[pond].points[quantity];
    const Tick interval = usual_interval(all);
    for (std::uint32_t i = 0; i < all.size() && interval <= hold_ticks; ++i) {
      const Tick tick = all[i].tick;
      if (filter(pond, tick, tick + ahead) && covered(all, tick + 1, tick + ahead, interval))
        usable_[pond].push_back(i);
    }
    const double share = all.empty() ? 0 : static_cast<double>(usable_[pond].size()) / static_cast<double>(all.size());
    weight_sums_.push_back(sum += share * std::min(ponds[pond].days(quantity), most_days_per_pond));
  }
}

void ExampleSource::add_synthetic_crashes(double share, SeededRandom& random) {
  synthetic_ponds_.resize(synthetic_pond_count);
  for (auto& synthetic : synthetic_ponds_) synthetic.points[quantity_] = synthetic_points(quantity_, random);
  const double weight = weight_sums_.back() * share / (1 - share) / static_cast<double>(synthetic_ponds_.size());
  for (const auto& synthetic : synthetic_ponds_) {
    const Points all = synthetic.points[quantity_];
    auto& usable = usable_.emplace_back(1, 0);
    // A fast run is soon over, so its readings are favoured. They are told by their past, which keeps the odds true.
    for (std::uint32_t i = 0; all[i].tick + ahead_ < all.back().tick; ++i) {
      const auto scaled = [&](Point point) { return to_scale(quantity_, true, point.value); };
      const float change = scaled(all[i]) - scaled(held(all, all[i].tick - ticks(30min)).value_or(all[i]));
      const bool worsening = quantity_ != Quantity::oxygen || change < 0;
      if (random.uniform() < 0.02 + (worsening ? std::abs(change) / 4 : 0)) usable.push_back(i);
    }
    weight_sums_.push_back(weight_sums_.back() + weight);
  }
}

std::size_t ExampleSource::usable_readings() const {
  std::size_t count = 0;
  for (const auto& usable : std::span(usable_).first(ponds_.size())) count += usable.size();
  return count;
}

Draw ExampleSource::draw(SeededRandom& random) const {
  Draw draw;
  const auto chosen = std::ranges::upper_bound(weight_sums_, random.uniform() * weight_sums_.back());
  draw.pond = static_cast<std::uint32_t>(chosen - weight_sums_.begin());
  draw.point = usable_[draw.pond][random.below(usable_[draw.pond].size())];
  const auto all = points(draw);
  const Tick until_next = std::min(all[draw.point + 1].tick - all[draw.point].tick, hold_ticks);
  draw.age = static_cast<std::int16_t>(random.below(static_cast<std::size_t>(until_next)));
  const bool real_pond = draw.pond < ponds_.size();
  if (random.chance(real_pond ? 0.1 : 0.35)) {
    draw.history = static_cast<std::int16_t>(std::pow(random.uniform(), 3) * Window::span);
  }
  draw.clock_error = static_cast<std::int16_t>(random.normal() * ticks(20min));
  draw.thinned = random.chance(0.08);
  return draw;
}

WaterSoFar ExampleSource::water_at(const Draw& draw) const {
  const Point newest = points(draw)[draw.point];
  auto past = between(points(draw), newest.tick - draw.history, newest.tick);
  if (draw.thinned || draw.gain != 1) {
    const Tick spacing = draw.thinned ? ticks(28min) : 1;
    altered_.clear();
    for (auto point = past.rbegin(); point != past.rend(); ++point) {
      if (altered_.empty() || altered_.back().tick - point->tick >= spacing) {
        altered_.push_back({point->tick, point->value * draw.gain});
      }
    }
    std::ranges::reverse(altered_);
    past = altered_;
  }
  const Tick now = newest.tick + draw.age;
  const auto time_of_day = pond(draw).zone.time_of_day(time_of(now)) + draw.clock_error * sample_period;
  return {quantity_, past, now, past.back().exact(), time_of_day};
}

std::vector<LevelExample> ExampleSource::level_examples(std::size_t count, Tick horizon, SeededRandom& random) const {
  std::vector<LevelExample> examples(count);
  for (auto& example : examples) {
    example.draw = draw(random);
    const auto all = points(example.draw);
    const Point newest = all[example.draw.point];
    example.side = random_side(quantity_, pond(example.draw).bands[quantity_], newest.exact(), random);
    const auto band = example.side.band();
    const Tick now = newest.tick + example.draw.age;
    example.now = band.level(newest.exact());
    // A horizon shorter than the wait for the next reading stretches to it.
    const Tick end = std::max(now + horizon, all[example.draw.point + 1].tick);
    example.worst = worst_level(between(all, newest.tick, end), band);
    example.severe_soon = worst_level(between(all, newest.tick, now + ticks(warning_span)), band) == Level::severe;
  }
  return examples;
}

std::vector<OutlookExample> ExampleSource::outlook_examples(std::size_t count, SeededRandom& random) const {
  std::vector<OutlookExample> examples(count);
  std::vector<float> input(outlook_shape().input_size());
  std::vector<Point> next;
  for (auto& example : examples) {
    example.draw = draw(random);
    example.draw.gain = static_cast<float>(std::exp(0.25 * random.normal()));
    const auto water = water_at(example.draw);
    const auto ahead = between(points(example.draw), water.now + 1, water.now + ticks(outlook_span));
    next.assign(ahead.begin(), ahead.end());
    for (auto& point : next) point.value *= example.draw.gain;
    const float guess = write_outlook_input(water, input);
    example.targets = outlook_targets(water, guess, next);
    // An error on the square-root scale is worth more mg/L where there is more oxygen.
    example.weight = (guess + to_scale(Quantity::oxygen, true, 0.25)) / to_scale(Quantity::oxygen, true, 4);
  }
  return examples;
}

}  // namespace pondwatch::alert
