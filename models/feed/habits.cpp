#include "models/feed/habits.hpp"

#include <algorithm>
#include <cmath>

namespace pondwatch {
namespace {

// Chosen by leaving out one training pond at a time; docs/models/feed-model.md has the figures.
constexpr double feed_by_weight_power = 0.35;
constexpr double usual_half_life_days = 14;
constexpr double ration_kept_per_day = 0.75;
constexpr double ration_kept_in_tanks = 0.9;
constexpr double earlier_week_weight = 0.4;

constexpr double other_crop_log_weight = 0.9;
constexpr double fastest_weight_gain = 0.15;
constexpr int longest_rest_days = 2;  // A longer break is an illness or a hole in the log, and has no weekday.

// A day of the present crop, beside today.
struct DayBack {
  bool logged = false;
  std::optional<double> feed_g;
  double count_ratio = 1;  // Today's over that day's.
  double weight_ratio = 1;

  [[nodiscard]] bool fed() const { return feed_g.value_or(0) > 0; }
  [[nodiscard]] bool idle() const { return !logged || feed_g == 0.0; }
};

// Yesterday first, and no further back than the crop's first logged day.
std::vector<DayBack> days_back(std::span<const FeedDay> past, const FeedDay& today) {
  std::vector<DayBack> days;
  DayBack day{.logged = true};
  double count = today.count;
  double weight_g = today.mean_weight_g;
  for (std::size_t index = past.size(); index-- > 0;) {
    const FeedDay& then = past[index];
    const auto age = (today.date - then.date).count();
    if (age < 1) continue;
    if (age > habit_days) break;
    if (then.mean_weight_g > 0) {
      const double step = weight_g > 0 ? weight_g / then.mean_weight_g : 1;
      if (std::log(step) < -other_crop_log_weight) break;
      day.weight_ratio *= step;
      weight_g = then.mean_weight_g;
    }
    if (then.count > 0) {
      if (count > 0) day.count_ratio *= count / then.count;
      count = then.count;
    }
    day.feed_g = then.feed_g;
    days.resize(static_cast<std::size_t>(age));
    days.back() = day;
  }
  return days;
}

std::optional<double> usual_day_g(std::span<const DayBack> days, bool few_animals) {
  // The feed of a tank of a few animals follows their number only in part.
  const double count_power = few_animals ? 0.5 : 1;
  double total_g = 0;
  double weights = 0;
  for (std::size_t back = 0; back < days.size(); ++back) {
    const DayBack& day = days[back];
    if (!day.fed()) continue;
    const double weight = std::exp2(-static_cast<double>(back) / usual_half_life_days);
    total_g += weight * *day.feed_g * std::pow(day.count_ratio, count_power) *
               std::pow(day.weight_ratio, feed_by_weight_power);
    weights += weight;
  }
  return weights > 0 ? std::optional(total_g / weights) : std::nullopt;
}

double last_weeks_gain(std::span<const DayBack> days) {
  for (std::size_t age = std::min<std::size_t>(days.size(), 7); age > 0; --age) {
    if (!days[age - 1].logged) continue;
    return std::clamp(std::log(days[age - 1].weight_ratio) / static_cast<double>(age), 0.0, fastest_weight_gain);
  }
  return 0;
}

bool in_long_break(std::span<const DayBack> days, std::size_t back) {
  std::size_t first = back;
  std::size_t end = back;
  while (first > 0 && days[first - 1].idle()) --first;
  while (end < days.size() && days[end].idle()) ++end;
  return end - first > longest_rest_days;
}

// `latest` is the weekday's place in the last week. Some logs leave out the day of rest instead of giving it a zero.
double weekday_rest_share(std::span<const DayBack> days, std::size_t latest) {
  const bool left_out = latest + 7 < days.size() && !days[latest].logged && !days[latest + 7].logged;
  int rests = 0;
  double rested = 0;
  double known = 0;
  double weight = 1;
  for (std::size_t back = latest; back < days.size(); back += 7) {
    const DayBack& day = days[back];
    const bool rest = day.idle() && (day.logged || left_out) && !in_long_break(days, back);
    if (rest) {
      ++rests;
      rested += weight;
    }
    if (rest || day.fed()) known += weight;
    weight *= earlier_week_weight;
  }
  return rests >= 2 ? rested / known : 0;
}

// A short history counts as an unsteady one.
double day_to_day_scatter(std::span<const DayBack> days) {
  double total = 0.3;
  double steps = 1;
  for (std::size_t back = 1; back < std::min<std::size_t>(days.size(), 14); ++back) {
    if (!days[back].fed() || !days[back - 1].fed()) continue;
    total += std::abs(std::log(*days[back - 1].feed_g) - std::log(*days[back].feed_g));
    ++steps;
  }
  return total / steps;
}

}  // namespace

FeedHabits read_feed_habits(std::span<const FeedDay> past, const FeedDay& today) {
  const auto days = days_back(past, today);
  const bool few_animals = today.count > 0 && today.count < 1000;
  FeedHabits habits{.usual_g = usual_day_g(days, few_animals),
                    .few_animals = few_animals,
                    .weight_gain = last_weeks_gain(days),
                    .scatter = day_to_day_scatter(days)};
  for (std::size_t ahead = 0; ahead < 7; ++ahead) habits.rest_share.at(ahead) = weekday_rest_share(days, 6 - ahead);
  for (const DayBack& day : days) {
    if (day.feed_g != 0.0) break;
    ++habits.days_unfed;
  }
  return habits;
}

std::vector<double> grown_rations(double today_g, const FeedHabits& habits, int days) {
  std::vector<double> rations_g;
  rations_g.reserve(static_cast<std::size_t>(days));
  for (int ahead = 0; ahead < days; ++ahead) {
    rations_g.push_back(today_g * std::pow(1 + habits.weight_gain * ahead, feed_by_weight_power));
  }
  return rations_g;
}

std::vector<double> expected_feed(std::span<const double> rations_g, const FeedHabits& habits) {
  std::vector<double> feed_g;
  if (rations_g.empty()) return feed_g;
  const double today_g = rations_g.front();
  // The limit keeps one mistyped day from spoiling four weeks of forecasts.
  const double usual_ratio = habits.usual_g && today_g > 0 ? std::min(*habits.usual_g / today_g, 4.0) : 1;
  const double kept = habits.few_animals ? ration_kept_in_tanks : ration_kept_per_day;
  // The longer feeding has been stopped, the longer it is likely to stay so.
  const double stopped_days = std::max(0, habits.days_unfed - 3);
  for (std::size_t index = 0; index < rations_g.size(); ++index) {
    const auto ahead = static_cast<double>(index);
    const double level = std::lerp(usual_ratio, 1.0, std::pow(kept, ahead));
    const double resumed = (ahead + 1) / (stopped_days + ahead + 1);
    feed_g.push_back(rations_g[index] * level * resumed * (1 - habits.rest_share.at(index % 7)));
  }
  return feed_g;
}

FeedRange likely_range(double total_g, const FeedHabits& habits, int days) {
  const double width = std::min(0.12 + 0.6 * habits.scatter, 0.35) * std::pow(days / 7.0, 0.15);
  // Feed falls short of a forecast by more than it passes one.
  return {total_g * std::exp(-1.2 * width), total_g * std::exp(0.8 * width)};
}

}  // namespace pondwatch
