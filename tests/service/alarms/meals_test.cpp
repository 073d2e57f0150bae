// Meals follow the alarms' verdict on the water.
#include "tests/service/alarms/alarm_rig.hpp"

namespace pondwatch::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// The rig starts at 12:00:10. The feed table gives 28.5 kg a meal.
class MealsAndWater : public testing::TestWithParam<const char*> {
 protected:
  static AlarmRig::Setup fed(std::string_view keys = "") {
    return {.species = GetParam(),
            .pond_keys = fmt::format("meals = ['13:00', '18:00']\nfeed_table = [[15, 3.8]]\n{}", keys)};
  }
  static std::vector<double> amounts(const AlarmRig& rig) {
    std::vector<double> grams;
    grams.reserve(rig.meals.size());
    for (const auto& meal : rig.meals) grams.push_back(meal.amount_g);
    return grams;
  }
};
INSTANTIATE_TEST_SUITE_P(Alarms, MealsAndWater, testing::Values("whiteleg_shrimp", "rainbow_trout"));

TEST_P(MealsAndWater, AHandReadingOutweighsAFouledProbeAndTheOtherWayRound) {
  for (const bool probe_is_low : {false, true}) {
    AlarmRig rig(fed());
    const double good = 2.2 * rig.limit();
    const double low = 0.7 * rig.limit();
    rig.stock();
    rig.hold(probe_is_low ? low : good, 50min);
    rig.by_hand(probe_is_low ? good : low);
    rig.hold(probe_is_low ? low : good, 30min);
    EXPECT_EQ(rig.level(AlertKind::water), Level::severe);
    EXPECT_THAT(amounts(rig), ElementsAre(0));
  }
}

TEST_P(MealsAndWater, OneGoodReadingReleasesNothingButTheEndOfTheAlarmDoes) {
  AlarmRig rig(fed());
  rig.stock();
  rig.hold(0.5 * rig.limit(), 61min);
  rig.hold(2.3 * rig.limit(), 1min);
  rig.hold(0.5 * rig.limit(), 1min);
  EXPECT_THAT(amounts(rig), ElementsAre(0));
  rig.hold(2.3 * rig.limit(), 11min);
  EXPECT_THAT(amounts(rig), ElementsAre(0, 28'500));
  EXPECT_EQ(rig.level(AlertKind::water), Level::none);
}

TEST_P(MealsAndWater, AnAcknowledgementFeedsNothingButOverrulingFeedsOneMeal) {
  AlarmRig rig(fed());
  rig.stock();
  rig.hold(0.6 * rig.limit(), 62min);
  rig.acknowledge();
  rig.enter({{"type", "override"}, {"amount_g", 9000}});
  EXPECT_THAT(amounts(rig), ElementsAre(0));
  EXPECT_THAT(rig.enter({{"type", "override"}, {"overrule_water", true}}).message, HasSubstr("watch the oxygen"));
  rig.hold(0.6 * rig.limit(), 5h, {.gap = 5min});
  EXPECT_THAT(amounts(rig), ElementsAre(0, 9000, 0));
  EXPECT_THAT(rig.meals.at(1).adjustments, ElementsAre(Adjustment{"overruled", 1}));
}

TEST_P(MealsAndWater, SevereAmmoniaOrPhHalvesAMealAndAnyOtherSevereAlarmStopsIt) {
  const double celsius = std::string_view(GetParam()) == "rainbow_trout" ? 14 : 28;
  for (const auto& [values, reason, factor] : {std::tuple{Json{{"ph", 8.4}, {"tan_mg_l", 8}}, "ammonia", 0.5},
                                               {Json{{"ph", 9.7}}, "ph", 0.5},
                                               {Json{{"ph", 9.7}, {"tan_mg_l", 8}}, "ammonia", 0.5},
                                               {Json{{"ph", 9.7}, {"nitrite_mg_l", 9}}, "severe_alarm", 0.0}}) {
    AlarmRig rig(fed("bands.nitrite_mg_l.over = [1, 2, 4]"));
    rig.stock();
    rig.hold(2.5 * rig.limit(), 55min, {.gap = 5min});
    rig.enter({{"type", "reading"}, {"values", {{"temperature_c", celsius}}}});
    rig.enter({{"type", "reading"}, {"values", values}});
    rig.hold(2.5 * rig.limit(), 10min);
    EXPECT_THAT(rig.meals.at(0).adjustments, ElementsAre(Adjustment{reason, factor}));
  }
}

TEST_P(MealsAndWater, APondReadByHandIsFedUnlessItsLastReadingWasBad) {
  AlarmRig rig(fed("oxygen_by = 'hand'\nrounds = ['05:00']"));
  rig.stock();
  rig.by_hand(2.2 * rig.limit(), 7h);
  rig.pass(26h);
  EXPECT_THAT(amounts(rig), testing::AllOf(testing::SizeIs(3), testing::Each(testing::Ge(28'500))));
  EXPECT_GE(rig.level(AlertKind::sensor), Level::light) << "the missed round";
  rig.meals.clear();
  rig.by_hand(0.7 * rig.limit());
  rig.restart();
  rig.pass(5h);
  EXPECT_THAT(amounts(rig), ElementsAre(0));
  rig.by_hand(2.2 * rig.limit());
  rig.pass(19h);
  EXPECT_GE(rig.meals.back().amount_g, 28'500);
}

TEST_P(MealsAndWater, AReadingThatWaitedInTheBrokerPermitsAMealOnlyByItsOwnTime) {
  for (const bool dated : {false, true}) {
    AlarmRig rig(fed());
    rig.stock();
    rig.pass(55min);
    Json reading{{"do_mg_l", 2.3 * rig.limit()}};
    if (dated) reading["time"] = rig.time(1min);
    rig.publish("p1", "telemetry", reading, true);
    rig.restart();
    rig.pass(6min);
    EXPECT_THAT(amounts(rig), ElementsAre(dated ? 28'500 : 0));
    rig.publish("p1", "telemetry", {{"do_mg_l", 2.3 * rig.limit()}});
    EXPECT_EQ(rig.meals.back().amount_g, 28'500);
  }
}

TEST_P(MealsAndWater, TheNextMealIsTrueAtOnce) {
  AlarmRig rig(fed());
  rig.stock();
  rig.pass(1h);
  EXPECT_EQ(rig.state().next_meal.value().time, rig.meals.at(0).time);
  EXPECT_EQ(rig.state().next_meal.value().amount_g, 0);
  rig.send(2.3 * rig.limit());
  EXPECT_EQ(rig.state().next_meal.value().time, rig.meals.at(0).time + 5h);
  EXPECT_EQ(rig.state().next_meal.value().amount_g, 28'500);
}

TEST_P(MealsAndWater, AConfiguredFeederThatNeverAnswersIsToldAtTheFirstMeal) {
  AlarmRig rig(fed("[[feeders]]\npond = 'p1'\ngrams_per_second = 100\noutput = 'simulated'"));
  rig.stock();
  rig.hold(2.3 * rig.limit(), 95min, {.gap = 5min});
  EXPECT_EQ(rig.level(AlertKind::feeder, std::nullopt), Level::medium);
  EXPECT_THAT(rig.told.back().text, HasSubstr("feeder has not answered"));
}

TEST(Receipts, AKnownIdWithOtherValuesSaysWhatStands) {
  AlarmRig rig;
  rig.stock();
  rig.enter({{"id", "m"}, {"type", "mortality"}, {"count", 3000}});
  EXPECT_THAT(rig.enter({{"id", "m"}, {"type", "mortality"}, {"count", 3000}}).message, HasSubstr("stored already"));
  const auto changed = rig.enter({{"id", "m"}, {"type", "mortality"}, {"count", 300}});
  EXPECT_EQ(changed.verdict, Verdict::duplicate);
  EXPECT_THAT(changed.message, testing::AllOf(HasSubstr("Not saved: 300 dead"), HasSubstr("stands: 3,000 dead")));
}

}  // namespace
}  // namespace pondwatch::test
