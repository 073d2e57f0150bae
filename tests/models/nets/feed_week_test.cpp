#include <gmock/gmock.h>

#include <cmath>

#include "models/feed/days_total.hpp"
#include "proto/base/random.hpp"
#include "tests/models/nets/feed_fixture.hpp"

namespace pondwatch {
namespace {

// -1 where there is none.
std::vector<double> week_totals(const std::vector<Intake>& meals, int days = 7) {
  static const auto model = test::must(builtin_feed_model());
  std::vector<double> totals;
  for (const auto& total : predict_days_totals(model.get(), {"p1", meals, {}}, days)) {
    totals.push_back(total ? total->total_g : -1);
  }
  return totals;
}

TEST(FeedWeek, IsTheSameForMealsAndForDays) {
  for (const int meals : {1, 2, 4, 24}) {
    const auto rows = steady_meals(10 * meals, 1200.0 / meals, Millis(24h) / meals);
    EXPECT_NEAR(week_totals(rows).back(), 8400, 100) << meals << " meals a day";
    EXPECT_NEAR(week_totals(rows, 28).back(), 33'600, 400) << meals << " meals a day";
    EXPECT_NEAR(week_totals(rows)[7], 8400, 400) << meals << " meals a day";
    EXPECT_EQ(week_totals(rows)[0], -1);
  }
}

TEST(FeedWeek, NoOutcomeFromTheRowOnChangesIt) {
  SeededRandom random(3);
  for (const int meals : {1, 3, 12}) {
    auto rows = steady_meals(40, 0, Millis(24h) / meals);
    const auto draw = [&](Intake& row) {
      const double chance = random.uniform(0, 1);
      row.feed_g = chance < 0.1 ? std::nullopt : std::optional(chance < 0.25 ? 0 : random.uniform(500, 1500));
    };
    for (auto& row : rows) draw(row);
    rows.erase(rows.begin() + 20, rows.begin() + 24);
    rows[9].time = rows[8].time;
    const auto totals = week_totals(rows);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      auto changed = rows;
      for (auto& later : changed) {
        if (later.time >= rows[row].time) draw(later);
      }
      changed.resize(row + 1);
      EXPECT_EQ(week_totals(changed).back(), totals[row]) << meals << " meals a day, row " << row;
    }
  }
}

TEST(FeedWeek, AWeeklyRestIsExpectedAgainWhetherItIsLoggedOrLeftOut) {
  auto rows = steady_meals(30, 1000);
  for (std::size_t row = 3; row < rows.size(); row += 7) rows[row].feed_g = 0;
  EXPECT_NEAR(week_totals(rows).back(), 6000, 100);
  std::erase_if(rows, [](const Intake& row) { return row.feed_g == 0.0; });
  EXPECT_NEAR(week_totals(rows).back(), 6000, 100);
}

TEST(FeedWeek, OneDayWithoutFeedALongBreakAndAGapAreNotExpectedAgain) {
  auto rows = steady_meals(30, 1000);
  rows[25].feed_g = 0;
  for (std::size_t row = 5; row < 17; ++row) rows[row].feed_g = 0;
  EXPECT_NEAR(week_totals(rows).back(), 7000, 100);

  rows = steady_meals(60, 250, 6h);
  rows.erase(rows.begin() + 41, rows.end() - 1);
  EXPECT_NEAR(week_totals(rows).back(), 7000, 200);
}

TEST(FeedWeek, FollowsAHarvestAndANewCropAtOnce) {
  auto rows = steady_meals(30, 1000);
  rows.back().count *= 0.6;
  EXPECT_NEAR(week_totals(rows).back(), 4200, 150);

  rows = steady_meals(30, 1000);
  for (auto& row : std::span(rows).last(9)) row = {row.time, 1e5, 0.5, 28, 6, std::nullopt, 100};
  EXPECT_NEAR(week_totals(rows).back(), 700, 50);
}

TEST(FeedWeek, IsMadeHoweverLongAgoTheLastFedRowWas) {
  auto rows = steady_meals(100, 1000);
  for (auto& row : std::span(rows).subspan(10)) row.feed_g.reset();
  EXPECT_NEAR(week_totals(rows).back(), 7000, 700);
}

}  // namespace
}  // namespace pondwatch
