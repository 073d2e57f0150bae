#include "models/planning/yield.hpp"

#include <gmock/gmock.h>

#include "models/planning/yield_scores.hpp"
#include "service/workbench/planning/input_tables.hpp"
#include "tests/support/support.hpp"

namespace pondwatch::planning {
namespace {

using test::must;
using testing::ElementsAre;

constexpr std::size_t made_up_farms = 5;

// Newest first. Harvests follow the area and grow 5% a year, so that test years lie beyond the training range.
YieldTable made_up_harvests(int years) {
  SeededRandom random(1);
  YieldTable table{{"area", "noise"}, {{}, {}}};
  for (int year = 0; year < years; ++year) {
    for (std::size_t farm = 1; farm <= made_up_farms; ++farm) {
      const double area = random.uniform(10, 30);
      table.columns[0].push_back(area);
      table.columns[1].push_back(random.normal());
      table.outcomes.push_back(area * std::pow(2, farm) * std::pow(1.05, year) * (1 + 0.02 * random.normal()));
      table.periods.push_back(year);
      table.groups.push_back(std::to_string(farm));
    }
  }
  auto rows = tabular::first_indices(table.outcomes.size());
  std::ranges::reverse(rows);
  return table.with_rows(rows);
}

const YieldModel& made_up_yield_model() {
  static const auto model = must(train_yield(made_up_harvests(11), {}));
  return model;
}

TEST(Yield, SelectsTheCauseAndBeatsTheBaselinesInLaterYears) {
  const auto& model = made_up_yield_model();
  EXPECT_THAT(model.network.kept, ElementsAre(0));
  const auto results = backtest_yield(model, made_up_harvests(21), tabular::first_indices(10 * made_up_farms));
  ASSERT_EQ(results.size(), 10 * made_up_farms);
  EXPECT_LT(yield_errors(results, YieldMethod::model).mean_relative, 0.06);
  for (const auto rival : {YieldMethod::published, YieldMethod::grey, YieldMethod::same_as_last}) {
    EXPECT_GT(yield_errors(results, rival).mean_relative, 0.2);
  }
  EXPECT_NEAR(share_within_range(results), yield_range_share, 0.18);
}

TEST(Yield, AForecastDependsOnNoOutcomeOfItsOwnOrALaterPeriod) {
  const auto table = made_up_harvests(8);
  const auto before = made_up_yield_model().forecast(table);
  for (int year = 1; year < 8; ++year) {
    auto changed = table;
    for (std::size_t row = 0; row < table.outcomes.size(); ++row) {
      if (table.periods[row] >= year) changed.outcomes[row] = row % 2 == 0 ? blank : 1e6;
    }
    const auto after = made_up_yield_model().forecast(changed);
    for (std::size_t row = 0; row < table.outcomes.size(); ++row) {
      if (table.periods[row] == 0 || table.periods[row] > year) continue;
      EXPECT_EQ(after[row].value().value, before[row].value().value);
      EXPECT_EQ(after[row]->high, before[row]->high);
    }
  }
}

TEST(Yield, ForecastsComingPeriodsWithAWideningRangeAndPassesOverALostCrop) {
  const YieldTable table{{"area", "noise"},
                         {{20, 20, 20, 20, blank}, Column(5, blank)},
                         {100, 105, 0, blank, blank},
                         {1, 2, 3, 4, 5},
                         Names(5, "new farm")};
  const auto forecasts = made_up_yield_model().forecast(table);
  EXPECT_FALSE(forecasts[0]);
  const auto next = forecasts[3].value();
  const auto after = forecasts[4].value();
  EXPECT_NEAR(next.value, 115, 15);
  EXPECT_LT(next.low, next.value);
  EXPECT_GT(next.high, next.value);
  EXPECT_LT(next.high / next.value, 1.1);
  EXPECT_GT(after.high / after.value, 1.3);  // Two periods ahead, and its area is not known.
}

TEST(Yield, AGroupWithOnlyLostCropsStillGetsAForecast) {
  const YieldTable table{{"area", "noise"}, {Column(3, 20), Column(3, 0)}, {0, 0, 90}, {1, 2, 3}, Names(3, "new farm")};
  const auto forecasts = made_up_yield_model().forecast(table);
  EXPECT_FALSE(forecasts[0]);
  EXPECT_EQ(forecasts[2].value().value, 0);
  EXPECT_TRUE(is_blank(forecasts[2]->high));
}

TEST(Yield, ThePublishedFormCannotLeaveItsTrainingRange) {
  const auto training = made_up_harvests(6);
  const auto model = must(train_yield(training, {.published = true}));
  for (const auto& forecast : model.forecast(made_up_harvests(30))) {
    EXPECT_LE(forecast.value().value, std::ranges::max(training.outcomes));
  }
}

Result<Column> periods_of(const Names& cells) {
  const test::TempFolder folder;
  std::string text = "when,kg\n";
  for (const auto& cell : cells) text += cell + ",1\n";
  return must(InputTables::read({folder.write("crops.csv", text)}, {})).periods("when");
}

TEST(Periods, ComeInOrderHoweverTheyAreSpelt) {
  const std::vector<Names> rising{{"9", "10", "11"},
                                  {"crop 9", "Crop 10", "crop 11"},
                                  {"2019-Q4", "2020-Q1", "2020-Q2"},
                                  {"Q4 2019", "Q1 2020", "Q2 2020"},
                                  {"2019-9", "2019-10", "2020-1"},
                                  {"2011/12", "2012/13", "2013/14"},
                                  {"2019-12-31", "2020-01-01", "2020-01-02"},
                                  {"25/12/2019", "02/01/2020", "01/02/2020"}};
  for (const auto& cells : rising) {
    const auto periods = must(periods_of(cells));
    EXPECT_TRUE(periods[0] < periods[1] && periods[1] < periods[2]) << cells[0];
  }
  EXPECT_EQ(parse_period("2018-07"), parse_period("2018-07-01"));
  EXPECT_EQ(parse_period("2018-01-01"), 2018);
}

TEST(Periods, AreRefusedWhereTheOrderIsUnknown) {
  EXPECT_FALSE(periods_of({"spring", "summer", "autumn"}));
  EXPECT_THAT(periods_of({"2019", "abc", "2021"}).error().message, testing::HasSubstr("row 3"));
}

}  // namespace
}  // namespace pondwatch::planning
