#include "service/farm/feeding/days_ahead.hpp"
#include "tests/service/files/logged_pond.hpp"

namespace pondwatch {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class FeedLogImport : public LoggedPondTest {
 protected:
  // Meals of 30, 20 and 50% of 40 kg.
  static std::string meal_rows(int from, int to) {
    std::string text;
    for (int day = from; day < to; ++day) {
      text += row(on_day(day, 6h), 1e5, 10, 12'000) + row(on_day(day, 12h), 1e5, 10, 8000) +
              row(on_day(day, 18h), 1e5, 10, 20'000);
    }
    return text;
  }
};

TEST_F(FeedLogImport, DailyTotalsAreDaysAndSetTheNextRation) {
  EXPECT_THAT(import_rows(daily_rows(0, 52)),
              AllOf(HasSubstr("52 daily totals"), HasSubstr("0 questioned"), HasSubstr("day 53")));
  EXPECT_THAT(in_force<record::FeedEaten>(), testing::Each(testing::Field(&record::FeedEaten::day_share, 1)));
  EXPECT_THAT(open_questions(context(), history_, now_), testing::IsEmpty());
  EXPECT_LE(in_force<record::Weighing>().size(), 8U);

  const auto crop = crops().at(0);
  EXPECT_EQ(crop.count, 250'000);
  EXPECT_NEAR(crop.mean_weight_g, 15.2, 0.01);
  EXPECT_NEAR(crop.daily_gain_g.value_or(0), 0.2, 0.01);
  EXPECT_NEAR(crop.feed_kg, 3775.2, 0.1);
  const auto today = feeding::rations_ahead(context(), PondRecords(context(), history_), now_, 1).at(0);
  EXPECT_NEAR(today.table_g, 143'000, 2000);
  EXPECT_NEAR(today.ration_g, 93'000, 2000);
}

TEST_F(FeedLogImport, NothingIsAddedTwice) {
  import_rows(daily_rows(10, 30));
  const auto first = history_.records;
  EXPECT_THAT(import_rows(daily_rows(10, 30)), HasSubstr("20 rows stored already"));
  EXPECT_THAT(import_rows(daily_rows(10, 30, 1.1)), HasSubstr("another amount"));
  EXPECT_EQ(history_.records, first);

  import_rows(daily_rows(0, 52));
  const auto longer = history_.records;
  import_rows(daily_rows(0, 52));
  EXPECT_EQ(history_.records, longer);
  ASSERT_EQ(crops().size(), 1U);
  EXPECT_EQ(crops()[0].stocked_at, on_day(0));
  EXPECT_NEAR(crops()[0].feed_kg, 3775.2, 0.1);
}

TEST_F(FeedLogImport, MealsKnowTheirShareOfTheDayEvenOfAnUnfinishedOne) {
  now_ = on_day(52, 7h);
  EXPECT_THAT(import_rows(meal_rows(30, 53)), AllOf(HasSubstr("67 meals"), HasSubstr("2 rows dated in the future")));
  const auto meals = in_force<record::FeedEaten>();
  EXPECT_EQ(meals.at(2).day_share, 0.5);
  EXPECT_EQ(meals.back().day_share, 0.3);
  EXPECT_NEAR(plan().at(0).feed_g, 40'000, 1500);
}

TEST_F(FeedLogImport, MealsWithBareDatesAreAddedUp) {
  const auto halves = daily_rows(40, 52, 0.5);
  EXPECT_THAT(import_rows(halves + halves), HasSubstr("12 daily totals"));
  EXPECT_EQ(in_force<record::FeedEaten>().back().feed_g, 93'000);
}

TEST_F(FeedLogImport, ARepeatedRowCountsOnceAndAContradictingOneStops) {
  EXPECT_THAT(import_rows(daily_rows(40, 52) + daily_rows(45, 46, 2)), HasSubstr("rows 7 and 14"));
  EXPECT_THAT(import_rows(daily_rows(40, 52) + daily_rows(45, 46)), HasSubstr("1 row repeating"));
}

TEST_F(FeedLogImport, WrongUnitsStopItUnlessTheHeadingNamesThem) {
  EXPECT_THAT(import_rows(daily_rows(0, 52, 0.001)), AllOf(HasSubstr("not imported"), HasSubstr("kilograms")));
  EXPECT_THAT(import_rows(daily_rows(0, 52, 1000)), HasSubstr("not imported"));
  EXPECT_THAT(import_rows(daily_rows(0, 52, 10)), AllOf(HasSubstr("not imported"), HasSubstr("--confirmed")));
  EXPECT_THAT(history_.records, testing::IsEmpty());

  header_ = "time,pond,count,mean_weight_g,feed_kg\n";
  EXPECT_THAT(import_rows(daily_rows(0, 52, 0.001)), HasSubstr("in kilograms"));
  EXPECT_EQ(in_force<record::FeedEaten>().back().feed_g, 93'000);
}

TEST_F(FeedLogImport, AnUnusualLogCanBeConfirmed) {
  EXPECT_THAT(import_rows(daily_rows(30, 52, 10), true),
              AllOf(HasSubstr("0 questioned"), HasSubstr("raise most_of_table")));
}

TEST_F(FeedLogImport, AMistypedMealIsQuestionedAndItsNeighboursAreNot) {
  for (const double typed_g : {8.0, 80'000.0, 8e6}) {
    history_ = {};
    const auto last_day = row(on_day(51, 6h), 1e5, 10, 12'000) + row(on_day(51, 12h), 1e5, 10, typed_g) +
                          row(on_day(51, 18h), 1e5, 10, 20'000);
    EXPECT_THAT(import_rows(meal_rows(45, 51) + last_day),
                AllOf(HasSubstr("; 1 questioned"), HasSubstr("2026-02-21 12:00")));
    EXPECT_NEAR(plan().at(0).feed_g, 40'000, 1500) << typed_g;
  }
}

TEST_F(FeedLogImport, ZerosAreDaysNotFedOrFiguresNotKnown) {
  EXPECT_THAT(import_rows(row(on_day(39), 0, 0, 0) + daily_rows(40, 51) + row(on_day(51), 0, 0, 0)),
              HasSubstr("0 questioned"));
  EXPECT_EQ(crops().at(0).count, 251'000);
  EXPECT_NEAR(plan().at(0).feed_g, 93'000, 2000);
}

TEST_F(FeedLogImport, TakesOnlyThePondsRowsOrThoseOfTheOnlyPond) {
  const auto other = row(on_day(50), 1e5, 10, 40'000, "north");
  EXPECT_THAT(import_rows(other + row(on_day(50), 1e5, 10, 40'000, "south")), HasSubstr("--rows-of"));
  EXPECT_THAT(import_rows(other), HasSubstr(R"("north", is taken for "p1")"));
  history_ = {};
  EXPECT_THAT(import_rows(other + daily_rows(40, 52)), HasSubstr("1 row of other ponds"));
}

TEST_F(FeedLogImport, AStockingEnteredMidCropMovesBackAndKeepsItsFigures) {
  enter(record::Stocking{240'000, 15.5}, on_day(52, 1h));
  EXPECT_THAT(import_rows(daily_rows(0, 52)), HasSubstr("moved back to 2026-01-01"));
  ASSERT_EQ(crops().size(), 1U);
  EXPECT_EQ(crops()[0].stocked_count, 301'000);
  EXPECT_EQ(crops()[0].count, 240'000);
  EXPECT_EQ(crops()[0].mean_weight_g, 15.5);
  EXPECT_NEAR(plan().at(0).feed_g, 93'000, 5000);
}

TEST_F(FeedLogImport, JoinsTheCropThatCoversItAndLeavesWhatIsOnRecord) {
  enter(record::Stocking{300'000, 5}, on_day(0, 9h));
  enter(record::FeedEaten{45'000}, on_day(51, 6h));
  EXPECT_THAT(import_rows(daily_rows(0, 52)), AllOf(HasSubstr("0 stockings"), HasSubstr("1 row of days whose feed")));
  ASSERT_EQ(crops().size(), 1U);
  EXPECT_NEAR(crops()[0].feed_kg, 3775.2 - 93 + 45, 0.1);
}

TEST_F(FeedLogImport, StopsWhereAnotherCropIsInTheWay) {
  enter(record::Stocking{50'000, 25}, on_day(-5));
  EXPECT_THAT(import_rows(daily_rows(0, 52)), HasSubstr("final harvest"));
  history_ = {};
  enter(record::Stocking{500'000, 1}, on_day(30));
  EXPECT_THAT(import_rows(daily_rows(0, 52)), HasSubstr("Correct that stocking"));
  EXPECT_EQ(history_.records.size(), 1U);
}

TEST_F(FeedLogImport, OfSeveralCropsTakesTheLast) {
  const auto earlier = row(on_day(-30), 2e5, 24, 120'000) + row(on_day(-29), 2e5, 24.2, 120'000);
  EXPECT_THAT(import_rows(earlier + daily_rows(0, 52)), HasSubstr("2 rows of earlier crops"));
  import_rows(earlier);
  ASSERT_EQ(crops().size(), 2U);
  EXPECT_EQ(crops()[0].feed_kg, 240);
  EXPECT_EQ(crops()[1].count, 250'000);
}

TEST_F(FeedLogImport, SaysThatTheCropOfAnOldLogWillBeFed) {
  EXPECT_THAT(import_rows(daily_rows(0, 20)), HasSubstr("record its final harvest"));
}

}  // namespace
}  // namespace pondwatch
