// Hand readings, lab results, and ponds that are read on rounds.
#include "service/reports/water_history.hpp"
#include "tests/service/alarms/alarm_rig.hpp"

namespace pondwatch::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(HandReadings, ASecondValueWithTheSameTimeIsStoredAndJudged) {
  AlarmRig rig;
  for (const double oxygen : {7.2, 2.2, 2.2}) {
    rig.publish("p1", "telemetry", {{"sensor", "hand"}, {"time", rig.time(5min)}, {"do_mg_l", oxygen}});
  }
  rig.pass(5s);
  EXPECT_TRUE(rig.siren);
  EXPECT_EQ(must(rig.stored().holdings()).readings, 2);
}

TEST_P(EverySpecies, ALateHandReadingAlarmsUnlessSomethingNewerIsKnown) {
  for (const Millis late : {45min, 300min}) {
    AlarmRig unwatched({.species = GetParam()});
    unwatched.by_hand(2.1, late);
    unwatched.pass(10s);
    EXPECT_THAT(unwatched.open(AlertKind::water).value().message, AllOf(HasSubstr("2.1 mg/L"), HasSubstr("min ago")));
    EXPECT_TRUE(unwatched.siren);
    rig_.send(9);
    rig_.by_hand(2.1, late);
    rig_.pass(10s);
    EXPECT_FALSE(rig_.siren);
  }
}

TEST(HandReadings, AMistypedOneCanBeCorrectedOrWithdrawn) {
  for (const bool corrected : {true, false}) {
    AlarmRig rig;
    rig.by_hand(6);
    rig.pass(10min);
    const auto mistake = rig.by_hand(0.52);
    rig.pass(1min);
    Json record{{"type", corrected ? "reading" : "retract"}, {"corrects", mistake.id}};
    if (corrected) record["values"] = {{"do_mg_l", 5.2}};
    EXPECT_EQ(rig.enter(record).verdict, Verdict::accepted);
    EXPECT_FALSE(rig.siren);
    EXPECT_THAT(rig.alerts.back().message, HasSubstr("corrected or withdrawn"));
    rig.restart();
    rig.pass(20min);
    EXPECT_EQ(rig.rings(), 1);
    EXPECT_EQ(rig.state().values[Quantity::oxygen], corrected ? 5.2 : 6);
    const auto chart = must(series_with_typed(rig.stored(), "p1", {}, 24h));
    EXPECT_EQ(chart.at(0).of[Quantity::oxygen].min(), corrected ? 5.2 : 6);
  }
}

TEST(HandReadings, WithdrawingOneLeavesTheProbesAlarm) {
  AlarmRig rig;
  rig.hold(2, 2min);
  rig.pass(3h);
  rig.enter({{"type", "retract"}, {"corrects", rig.by_hand(1).id}});
  EXPECT_EQ(rig.level(AlertKind::water), Level::severe);
}

TEST(LabValues, AreJudgedUnderTheirUsualNames) {
  for (const auto& [key, value, quantity] : {std::tuple("do_mg_l", 1.5, Quantity::oxygen),
                                             {"DO", 1.5, Quantity::oxygen},
                                             {"ph", 9.8, Quantity::ph},
                                             {"TAN", 8, Quantity::ammonia}}) {
    AlarmRig rig;
    const auto result = rig.enter({{"type", "lab"}, {"values", {{key, value}, {"chlorophyll", 12}}}});
    EXPECT_EQ(rig.level(AlertKind::water, quantity), Level::severe) << key;
    rig.enter({{"type", "retract"}, {"corrects", result.id}});
    EXPECT_EQ(rig.level(AlertKind::water, quantity), Level::none) << key;
  }
}

TEST(LabValues, AnImpossibleOneIsNamedAndHidesNoOther) {
  AlarmRig rig;
  EXPECT_THAT(rig.enter({{"type", "lab"}, {"values", {{"ph", 98}, {"do_mg_l", 1.5}}}}).message,
              HasSubstr("not judged"));
  EXPECT_TRUE(rig.siren);
}

constexpr auto three_rounds = "oxygen_by = 'hand'\nrounds = ['06:00', '12:00', '18:00']";

TEST(Rounds, AHealthyPondShowsItsLastValueAndGetsNoOutlookOrAlert) {
  for (const auto* keys : {three_rounds, "oxygen_by = 'hand'"}) {
    AlarmRig rig({.pond_keys = keys, .with_model = true});
    rig.stock();
    for (const auto& [oxygen, until_next] : {std::pair(8.0, 6h + 20min), {9, 11h}, {5.6, 6h}}) {
      rig.publish("p1", "telemetry", {{"sensor", oxygen > 8 ? "hand" : "meter"}, {"do_mg_l", oxygen}});
      const auto read_at = rig.now.wall;
      rig.pass(until_next);
      rig.restart(2min);
      const auto state = rig.state();
      EXPECT_EQ(state.values[Quantity::oxygen], oxygen);
      EXPECT_EQ(state.measured_at[Quantity::oxygen], read_at);
      EXPECT_FALSE(state.forecast);
      EXPECT_EQ(state.no_outlook, NoOutlook::by_hand);
    }
    EXPECT_THAT(rig.alerts, testing::IsEmpty());
  }
}

TEST(Rounds, AMissedOneIsReportedAndThenRings) {
  AlarmRig rig({.pond_keys = three_rounds});
  rig.by_hand(8);
  EXPECT_EQ(rfc3339(rig.state().round_due.value()), "2026-03-01T18:00:00Z");
  rig.pass(6h + 31min);
  EXPECT_EQ(rig.state().level, Level::unknown);
  ASSERT_EQ(rig.told.size(), 1U);
  EXPECT_THAT(rig.told[0].text, AllOf(HasSubstr("18:00 round"), HasSubstr("8 mg/L")));
  EXPECT_FALSE(rig.siren);
  rig.pass(30min);
  EXPECT_TRUE(rig.siren);
  rig.by_hand(7, 50min);
  rig.pass(10s);
  EXPECT_THAT(rig.state().alerts, testing::IsEmpty());
}

TEST(Rounds, HandReadingsInAPondWithoutThemGiveNoOutlookEither) {
  AlarmRig rig({.with_model = true});
  rig.by_hand(7);
  rig.restart(9h);
  rig.by_hand(6);
  rig.pass(4min);
  EXPECT_FALSE(rig.states.back().outlook);
}

TEST(HandReadings, OneThatConfirmedTheProbeDoesNotHoldUpItsRecovery) {
  AlarmRig rig;
  rig.hold(2.5, 3min);
  rig.by_hand(2.4);
  rig.acknowledge();
  rig.run(2.5, 7, 30min);
  rig.hold(7, 40min);
  EXPECT_EQ(rig.rings(), 0);
  EXPECT_THAT(rig.state().alerts, testing::IsEmpty());
}

TEST(HandReadings, ALateOneDoesNotWaitForAProbeInMaintenanceToStopSending) {
  AlarmRig rig;
  rig.enter({{"type", "maintenance"}});
  rig.by_hand(1.5, 4min);
  rig.hold(8, 30s, {.gap = 2s});
  EXPECT_TRUE(rig.siren);
}

TEST(HandReadings, WithdrawingTheOnlyOneRingsNobody) {
  AlarmRig rig;
  const auto mistake = rig.by_hand(0.9);
  rig.pass(3min);
  rig.enter({{"type", "retract"}, {"corrects", mistake.id}});
  rig.pass(20min);
  EXPECT_FALSE(rig.siren);
}

TEST(LabValues, ATestBeforeStockingDoesNotMakeThePondBlind) {
  AlarmRig rig;
  rig.enter({{"type", "lab"}, {"values", {{"alkalinity_mg_l", 120}, {"ph", 8}}}});
  rig.restart();
  rig.pass(70min);
  EXPECT_THAT(rig.alerts, testing::IsEmpty());
}

}  // namespace
}  // namespace pondwatch::test
