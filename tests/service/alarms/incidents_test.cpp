// One event is one incident, and what is said about it is true now.
#include <cmath>

#include "service/store/import.hpp"
#include "tests/service/alarms/alarm_rig.hpp"

namespace pondwatch::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(Incidents, AGentleFallIsOneIncidentWithOneAnswerAndOneAllClear) {
  AlarmRig rig({.with_model = true});
  rig.hold(6.8, 30min);
  rig.run(6.8, 3.2, 25min);
  const auto warning = rig.open(AlertKind::forecast).value();
  rig.run(3.2, 2.5, 5min);
  EXPECT_FALSE(rig.open(AlertKind::forecast)) << "it has happened";
  rig.acknowledge({{"id", warning.id}});
  EXPECT_FALSE(rig.siren);
  rig.told.clear();
  rig.run(2.5, 6.5, 40min);
  rig.hold(6.5, 30min);
  for (const auto& alert : rig.alerts) EXPECT_EQ(alert.incident, rig.alerts.front().id);
  ASSERT_EQ(rig.told.size(), 1U);
  EXPECT_THAT(rig.told[0].text, AllOf(HasSubstr("back to normal"), HasSubstr("The worst was 2.5")));
  EXPECT_THAT(must(rig.stored().recovered_unacknowledged({})), testing::IsEmpty());
}

TEST(Incidents, AnAcknowledgedWarningCoversMediumWaterButNotSevere) {
  AlarmRig rig({.with_model = true});
  rig.hold(6.8, 30min);
  double oxygen = 6.8;
  for (; !rig.siren; rig.pass(1min)) rig.send(oxygen -= 0.15);
  ASSERT_GT(oxygen, 3.5);
  rig.acknowledge();
  const auto told = rig.told.size();
  rig.run(oxygen, 3.45, 4min);
  EXPECT_EQ(rig.told.size(), told);
  EXPECT_EQ(rig.open(AlertKind::water).value().acknowledged_by, "Ana");
  rig.send(2.95);
  EXPECT_TRUE(rig.siren);
}

TEST(Incidents, ASuddenCrashAndItsRecoveryBringNoWarning) {
  for (const Millis recovery : {30min, 150min}) {
    AlarmRig rig({.with_model = true});
    rig.hold(6.8, 31min);
    rig.send(2.5);
    EXPECT_EQ(rig.state().forecast.value().level, Level::severe) << "never better than now";
    rig.acknowledge();
    rig.pass(1min);
    EXPECT_EQ(rig.states.back().forecast.value().levels[Quantity::oxygen], Level::severe);
    rig.run(2.5, 3.6, recovery / 3);
    rig.restart();
    rig.run(3.6, 6.5, recovery);
    EXPECT_EQ(rig.rings(), 0);
    for (const auto& alert : rig.alerts) EXPECT_EQ(alert.subject.kind, AlertKind::water) << alert.message;
  }
}

TEST(Truth, RemindersAndCardsGiveTheValueNowAndThenAndTheDirection) {
  AlarmRig rig;
  rig.send(2.4);
  rig.pass(1min);
  rig.run(2.4, 0.36, 4min);
  rig.pass(10s);
  const auto present =
      AllOf(HasSubstr("is 0.36 mg/L and falling"), HasSubstr("1 min ago"), HasSubstr("was 2.4 mg/L at 12:00"));
  EXPECT_THAT(rig.told.back().text, AllOf(present, HasSubstr("not acknowledged")));
  EXPECT_THAT(rig.state().alerts.at(0).message, present);
  rig.pass(50min);
  EXPECT_THAT(rig.state().alerts.at(0).message, HasSubstr("when last measured, 51 min ago"));
}

TEST(Truth, AValueIsRoundedAwayFromItsLimit) {
  AlarmRig rig;
  rig.publish("p1", "telemetry", {{"do_mg_l", 2.996}, {"ph", 9.503}});
  EXPECT_THAT(rig.open(AlertKind::water).value().message, HasSubstr("2.99 mg/L, under the severe limit of 3 mg/L"));
  EXPECT_THAT(rig.open(AlertKind::water, Quantity::ph).value().message, HasSubstr("9.51, over"));
}

TEST_P(EverySpecies, AnUnseenDipKeepsItsWorstValueThroughARestartAndAsItEases) {
  rig_.hold(at(0.9), 2min);
  const auto lowest_at = rig_.now.wall;
  rig_.hold(2.1, 1min);
  rig_.hold(at(0.9), 2min);
  rig_.restart();
  rig_.hold(rig_.limit() + 1.7, 10min);
  const auto eased = rig_.open(AlertKind::water).value();
  EXPECT_EQ(eased.level, Level::light);
  EXPECT_EQ(eased.unseen, Level::severe);
  EXPECT_EQ(eased.extreme, (Measurement{2.1, lowest_at}));
  EXPECT_THAT(rig_.state().alerts.at(0).message, HasSubstr("The worst was 2.1 mg/L at 12:02"));
  rig_.acknowledge();
  EXPECT_EQ(rig_.alerts.back().unseen, Level::none);
}

TEST(Truth, WithoutOxygenThereIsNoAllClear) {
  AlarmRig rig({.with_model = true});
  const auto stopped = rig.now.wall + 19min;
  for (int i = 0; i < 36; ++i, rig.pass(1min)) {
    Json reading{{"ph", 7.9 + 0.01 * (i % 3)}, {"temperature_c", 28 + 0.01 * i}};
    if (i < 20) reading["do_mg_l"] = 9 + 0.01 * i;
    rig.publish("p1", "telemetry", reading);
  }
  for (const auto& state : {rig.state(), rig.states.back()}) {
    EXPECT_EQ(state.measured_at[Quantity::oxygen], stopped);
    EXPECT_EQ(state.level, Level::unknown);
    EXPECT_EQ(state.forecast.value().level, Level::unknown);
    EXPECT_EQ(state.no_outlook, NoOutlook::no_oxygen);
  }
}

TEST(Truth, TheOutlookFollowsAnImportAndARestartOrSaysWhyNot) {
  AlarmRig rig({.with_model = true});
  rig.hold(8, 4min);
  EXPECT_EQ(rig.states.back().no_outlook, NoOutlook::short_history);
  std::vector<TimedValues> rows;
  for (int i = 100; i > 1; --i) rows.push_back({rig.now.wall - i * 15min, {{std::nullopt, 8 + std::sin(i / 15.0)}}});
  must(store::import_history(rig.data_dir(), {"p1"}, rows, rig.now.wall));
  rig.hold(8, 4min);
  EXPECT_TRUE(rig.states.back().outlook);
  rig.restart();
  EXPECT_TRUE(rig.state().outlook);
}

TEST(Truth, OnlyTroutHaveALimitOverOxygen) {
  for (const std::string species : {"rainbow_trout", "nile_tilapia", "whiteleg_shrimp"}) {
    AlarmRig rig({.species = species});
    rig.send(13);
    EXPECT_EQ(rig.level(AlertKind::water), Level::none);
    rig.send(22);
    EXPECT_EQ(rig.level(AlertKind::water), species == "rainbow_trout" ? Level::severe : Level::none);
  }
}

TEST(Truth, TroutRecoveringFromTooMuchOxygenRingNobody) {
  AlarmRig rig({.species = "rainbow_trout"});
  rig.send(24);
  rig.acknowledge({{"level", "severe"}, {"value", 24}});
  rig.run(24, 10, 10min);
  EXPECT_EQ(rig.rings(), 0);
}

TEST(Truth, AfterDowntimeItSaysHowLongThePondsWereUnwatched) {
  for (const bool clock_stood_still : {false, true}) {
    AlarmRig rig;
    rig.hold(9, 5min);
    rig.restart(30s);
    EXPECT_THAT(rig.alerts, testing::IsEmpty());
    rig.restart(clock_stood_still ? 1s : 50min);
    if (clock_stood_still) rig.now.wall += 50min;
    rig.hold(9, 2min);
    ASSERT_EQ(rig.told.size(), 1U);
    EXPECT_THAT(rig.told[0].text, HasSubstr("unwatched for 50 min"));
    rig.acknowledge();
    EXPECT_FALSE(rig.open(AlertKind::system, std::nullopt));
  }
}

TEST(Incidents, AnOldWarningsIdDoesNotAnswerForFarWorseWater) {
  AlarmRig rig({.with_model = true});
  rig.hold(6.8, 30min);
  rig.run(6.8, 3.2, 25min);
  const auto warning = rig.open(AlertKind::forecast).value();
  rig.send(1.2);
  EXPECT_EQ(rig.acknowledge({{"id", warning.id}}).verdict, Verdict::refused);
  EXPECT_TRUE(rig.siren);
}

}  // namespace
}  // namespace pondwatch::test
