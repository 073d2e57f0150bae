#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <span>
#include <vector>

// The forecast of several days' feed. `predict feed --days` and `plan` differ only in the ration they start it from.
namespace pondwatch {

inline constexpr int most_days_ahead = 28;
inline constexpr int habit_days = 28;  // Older days are not read.
inline constexpr int likely_range_pct = 80;

// A count or weight of 0 is missing. Zero feed is a day not fed, and nullopt a day of which nothing is known.
struct FeedDay {
  std::chrono::local_days date;
  double count = 0;
  double mean_weight_g = 0;
  std::optional<double> feed_g;
};

// What a pond's last weeks say about the coming ones.
struct FeedHabits {
  std::optional<double> usual_g;       // On a day with feed, for today's stock.
  bool few_animals = false;            // A tank, whose stock is moved in and out by the animal.
  double weight_gain = 0;              // A day's, as a share of today's weight.
  std::array<double, 7> rest_share{};  // How often each weekday goes without feed, beginning with today's.
  int days_unfed = 0;                  // In a row, up to yesterday.
  double scatter = 0;                  // The mean log change from one fed day to the next.
};

struct FeedRange {
  double low_g = 0;
  double high_g = 0;
};

// `past` is oldest first, and all before `today`, whose feed is not read.
FeedHabits read_feed_habits(std::span<const FeedDay> past, const FeedDay& today);

// Today's ration, carried forward by the growth of the last week.
std::vector<double> grown_rations(double today_g, const FeedHabits& habits, int days);

// The feed of each day from today: its ration, drawn ever nearer to the usual amount, less the days of rest.
std::vector<double> expected_feed(std::span<const double> rations_g, const FeedHabits& habits);

// Where the true total of that many days lies, `likely_range_pct` times in a hundred.
FeedRange likely_range(double total_g, const FeedHabits& habits, int days);

}  // namespace pondwatch
