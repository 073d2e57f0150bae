// Faults that each do no harm alone, and together left a pond unwatched.
#include "tests/service/alarms/alarm_rig.hpp"

namespace pondwatch::test {
namespace {

void both_send(AlarmRig& rig, double a, double b, Millis span) {
  for (int i = 0; i < span / 1min; ++i, rig.pass(1min)) {
    rig.send(a + 0.01 * (i % 7), "a");
    rig.send(b + 0.01 * (i % 7), "b");
  }
}

Json calibration(double measured, double actual) {
  return {{"type", "calibration"},
          {"sensor", "sonde"},
          {"quantity", "do_mg_l"},
          {"points", Json::array({{{"measured", measured}, {"actual", actual}}})}};
}

TEST(TwoProbes, OneThatRecoversAndCrashesAgainEndsTheShelving) {
  AlarmRig rig;
  both_send(rig, 2, 2.5, 5min);
  rig.acknowledge({{"shelve_min", 480}});
  both_send(rig, 2, 7, 1h);
  EXPECT_FALSE(rig.siren);
  both_send(rig, 2, 2.5, 1min);
  EXPECT_TRUE(rig.siren);
}

TEST(TwoProbes, EachIsHeldToTheValueThatThePersonSaw) {
  AlarmRig rig;
  both_send(rig, 2.2, 2.1, 1min);
  rig.acknowledge({{"level", "severe"}, {"value", 2.9}});
  EXPECT_FALSE(rig.siren);
  both_send(rig, 1.9, 2.1, 1min);
  EXPECT_TRUE(rig.siren);
}

TEST(TwoProbes, MaintenanceOfOneDoesNotAnswerForTheOtherDying) {
  AlarmRig rig;
  both_send(rig, 8, 8, 20min);
  rig.enter({{"type", "maintenance"}, {"sensor", "a"}, {"minutes", 480}});
  both_send(rig, 8, 8, 30min);
  rig.pass(61min);
  EXPECT_TRUE(rig.siren);
}

TEST(SlowProbe, SevereWaterEnteredLateRingsIfTheProbeHasSaidNothingSince) {
  AlarmRig rig;
  rig.hold(8, 4h, {.gap = 30min});
  rig.pass(20min);
  rig.by_hand(2, 40min);
  rig.pass(10s);
  EXPECT_TRUE(rig.siren);
}

TEST(SlowProbe, HasItsTimeToReportAfterMaintenance) {
  AlarmRig rig;
  rig.hold(8, 3h, {.gap = 30min});
  rig.hold(3.5, 1h, {.gap = 30min});
  rig.pass(15min);
  rig.enter({{"type", "maintenance"}, {"minutes", 25}});
  rig.pass(45min);
  EXPECT_EQ(rig.rings(), 0);
}

TEST(SlowProbe, ThatUploadsLateIsMissedAfterTwoAndAHalfUploads) {
  AlarmRig rig;
  for (int i = 0; i < 12; ++i, rig.pass(30min)) {
    for (const Millis ago : {27min, 17min, 7min}) {
      rig.publish("p1", "telemetry", {{"time", rig.time(ago + 1min * (i % 2) + 10s)}, {"do_mg_l", 8 + 0.1 * (i % 3)}});
    }
  }
  rig.pass(47min);
  EXPECT_TRUE(rig.siren);
}

TEST(SlowProbe, ThatIsNoLongerLateGetsNoTimeForLateness) {
  AlarmRig rig;
  for (int i = 0; i < 12; ++i, rig.pass(30min)) {
    const Millis late = i < 10 ? 20min + 9min * (i % 2) : 0min;
    rig.publish("p1", "telemetry", {{"time", rig.time(late)}, {"do_mg_l", 8 + 0.1 * (i % 3)}});
  }
  rig.pass(47min);
  EXPECT_TRUE(rig.siren);
}

TEST(Stocking, APondWhoseSlowProbeIsDeadRingsWithinTheHour) {
  AlarmRig rig;
  rig.enter({{"type", "dry"}});
  rig.hold(8, 4h, {.gap = 30min});
  rig.pass(3h);
  rig.stock();
  rig.pass(61min);
  EXPECT_TRUE(rig.siren);
}

TEST(Stocking, ALowRoundFromBeforeItMakesTheNextOneUrgent) {
  AlarmRig rig({.pond_keys = "oxygen_by = 'hand'\nrounds = ['12:00', '18:00']"});
  rig.enter({{"type", "dry"}});
  rig.by_hand(3.5);
  rig.pass(3h);
  rig.stock();
  rig.pass(3h + 32min);
  EXPECT_TRUE(rig.siren);
}

TEST(Stocking, JustBeforeARoundDoesNotCountAsThatRound) {
  AlarmRig rig({.pond_keys = "oxygen_by = 'hand'\nrounds = ['12:00', '18:00']"});
  rig.enter({{"type", "dry"}});
  rig.by_hand(8);
  rig.pass(5h);
  rig.stock();
  rig.pass(2h + 2min);
  EXPECT_EQ(rig.level(AlertKind::sensor), Level::severe);
}

TEST(SlowProbe, ItsSevereValueCountsAgainWhenMaintenanceRunsOut) {
  AlarmRig rig;
  rig.hold(8, 3h, {.sensor = "slow", .gap = 30min});
  rig.send(2, "slow");
  rig.enter({{"type", "maintenance"}, {"sensor", "slow"}, {"minutes", 15}});
  rig.hold(8, 25min);
  EXPECT_EQ(rig.level(AlertKind::water), Level::severe);
}

TEST(SlowProbe, WithAWrongClockIsJudgedAtOnceWhenItsCounterStartsAgain) {
  for (const bool stopped : {false, true}) {
    AlarmRig rig;
    const auto first = rig.time(2h);
    const auto send = [&](int seq, double oxygen) {
      const auto time = stopped ? first : rig.time(2h);
      rig.publish("p1", "telemetry", {{"time", time}, {"boot", "b"}, {"seq", seq}, {"do_mg_l", oxygen}});
    };
    for (int i = 0; i < 6; ++i, rig.pass(15min)) send(600 + i, 8 + 0.1 * i);
    send(0, 2);
    EXPECT_EQ(rig.level(AlertKind::water), Level::severe);
  }
}

TEST(Distrust, ACalibrationCountsForAProbeWhoseClockIsBehind) {
  AlarmRig rig;
  rig.enter(calibration(8, 7));
  rig.publish("p1", "telemetry", {{"sensor", "sonde"}, {"time", rig.time(20min)}, {"do_mg_l", 3.6}});
  rig.pass(10s);
  EXPECT_EQ(rig.level(AlertKind::water), Level::severe);
}

TEST(Distrust, AnAbsurdlyHighValueIsARecoveryFromLowOxygenToo) {
  AlarmRig rig({.species = "rainbow_trout"});
  rig.hold(2.7, 5min);
  rig.acknowledge({{"shelve_min", 240}});
  rig.hold(34, 20min);
  rig.hold(2.1, 1min);
  EXPECT_TRUE(rig.siren);
}

TEST(PowerCuts, ASecondOneRingsWhileTheFirstStillWaitsForASlowProbe) {
  AlarmRig rig({.ponds = {"p1", "p2", "p3"}});
  const AlarmRig::Probe quick{.ponds = {"p1", "p2"}};
  for (int i = 0; i < 6; ++i) {
    rig.send(8 + 0.1 * i, "logger", "p3");
    rig.hold(8, 15min, quick);
  }
  rig.pass(2h);
  rig.acknowledge();
  EXPECT_FALSE(rig.siren);
  rig.hold(8, 5min, quick);
  rig.pass(2min);
  EXPECT_TRUE(rig.siren);
}

TEST(PowerCuts, AnAnswerDoesNotCoverAProbeThatComesBackWithImpossibleNumbers) {
  AlarmRig rig({.ponds = {"p1", "p2"}});
  rig.hold(8, 30min, {.ponds = {"p1", "p2"}});
  rig.pass(2h);
  rig.acknowledge();
  rig.hold(85, 2min);
  EXPECT_EQ(rig.level(AlertKind::sensor), Level::severe);
  EXPECT_TRUE(rig.siren);
}

TEST(PowerCuts, TheNewestOfABacklogCountsWhenItsClockIsAhead) {
  AlarmRig rig;
  const auto send = [&](const char* boot, int seq, Millis ago, double oxygen) {
    rig.publish("p1", "telemetry", {{"time", rig.time(ago - 5h)}, {"boot", boot}, {"seq", seq}, {"do_mg_l", oxygen}});
  };
  send("before", 170, 3h, 7);
  send("after", 0, 0ms, 0.7);
  rig.pass(10s);
  EXPECT_EQ(rig.level(AlertKind::water), Level::severe);
}

TEST(Distrust, PercentagesStayDistrustedThroughASuddenCrash) {
  AlarmRig rig;
  rig.hold(7, 20min);
  rig.hold(95, 2h);
  rig.hold(4.4, 10min);
  EXPECT_EQ(rig.level(AlertKind::sensor), Level::severe);
}

TEST(Distrust, CalibratingAStuckProbeDoesNotReviveIt) {
  AlarmRig rig;
  const auto stay = [&](Millis span) {
    for (int i = 0; i < span / 5min; ++i, rig.pass(5min)) rig.send(6.51);
  };
  stay(3h);
  ASSERT_EQ(rig.enter(calibration(6.51, 7)).verdict, Verdict::accepted);
  stay(10min);
  EXPECT_EQ(rig.level(AlertKind::sensor), Level::severe);
  rig.restart();
  stay(10min);
  EXPECT_EQ(rig.level(AlertKind::sensor), Level::severe);
}

TEST(ClockSetBack, TheCalibrationEnteredLastStaysInForce) {
  AlarmRig rig;
  rig.hold(8, 20min);
  rig.enter(calibration(8, 7.5));
  rig.now.wall -= 6h;
  rig.hold(3.4, 1min);
  EXPECT_EQ(rig.level(AlertKind::water), Level::severe);
  rig.enter(calibration(8, 7));
  rig.now.wall += 7h;
  rig.hold(8, 1min);
  EXPECT_NEAR(rig.state().values[Quantity::oxygen].value(), 7, 0.01);
}

TEST(Coincidences, AStuckProbeWhoseClockStoppedIsNotRevivedByARestartAndTheRightTime) {
  AlarmRig rig;
  const Json same{{"sensor", "sonde"}, {"time", rig.time()}, {"do_mg_l", 6.62}};
  for (int i = 0; i < 15; ++i, rig.pass(10min)) rig.publish("p1", "telemetry", same);
  rig.restart();
  rig.send(6.62);
  EXPECT_EQ(rig.state().level, Level::unknown);
}

TEST(Coincidences, PercentagesThatBeginDuringMaintenanceAreNotBelievedAfterIt) {
  AlarmRig rig;
  rig.hold(7, 3min);
  rig.enter({{"type", "maintenance"}, {"minutes", 10}});
  rig.run(70, 20, 20min);
  EXPECT_EQ(rig.state().level, Level::unknown);
}

TEST(Coincidences, AFallEndsAnAnswerEvenIfItsTimeIsDoubtful) {
  AlarmRig rig;
  rig.hold(2.7, 3min);
  rig.pass(11min);
  rig.acknowledge();
  rig.acknowledge();
  ASSERT_FALSE(rig.siren);
  rig.publish("p1", "telemetry", {{"sensor", "sonde"}, {"time", rig.time(5h)}, {"do_mg_l", 1.2}});
  rig.pass(5s);
  EXPECT_FALSE(rig.open(AlertKind::water).value().answered());
}

TEST(Coincidences, AProbeThatGoesOnResendingSevereWaterHoldsTheAlarmLikeAnyStuckOne) {
  AlarmRig rig;
  rig.hold(2, 5min);
  const Json stuck{{"sensor", "sonde"}, {"time", rig.time()}, {"do_mg_l", 2.2}};
  for (int i = 0; i < 18; ++i) {
    rig.publish("p1", "telemetry", stuck);
    rig.hold(8, 10min, {.sensor = "spare"});
  }
  EXPECT_EQ(rig.level(AlertKind::water), Level::severe);
  rig.hold(8, 90min, {.sensor = "spare"});
  EXPECT_EQ(rig.level(AlertKind::water), Level::none);
}

TEST(Coincidences, ShelvingThatRunsOutTellsOfTheWaterAsItIsThen) {
  for (const bool probe_died : {false, true}) {
    AlarmRig rig;
    rig.hold(2, 3min);
    const auto id = rig.open(AlertKind::water).value().id;
    rig.acknowledge({{"shelve_min", 120}});
    probe_died ? rig.pass(123min) : rig.run(2, 2.8, 123min);
    const auto last = std::ranges::find(rig.alerts.rbegin(), rig.alerts.rend(), id, &Alert::id);
    EXPECT_FALSE(last->answered());
    EXPECT_THAT(last->message, testing::HasSubstr(probe_died ? "when last measured, 2 h" : "oxygen is 2.8"));
  }
}

TEST(Coincidences, AnAnswerForABlindPondDoesNotCoverLowWaterFoundByHandLater) {
  for (const auto& ponds : {std::vector<std::string>{"p1"}, {"p1", "p2"}}) {
    AlarmRig rig({.ponds = ponds});
    rig.hold(7, 20min, {.ponds = ponds});
    rig.pass(65min);
    rig.acknowledge();
    for (const auto& [oxygen, rings] : {std::pair(6.0, false), {4.9, false}, {4.2, true}, {3.2, true}}) {
      rig.pass(5min);
      rig.by_hand(oxygen);
      rig.pass(34min);
      EXPECT_FALSE(rig.siren) << oxygen;
      rig.pass(4min);
      ASSERT_EQ(rig.siren, rings) << oxygen;
      if (!rings) continue;
      EXPECT_THAT(rig.told.back().text, testing::HasSubstr(fmt::format("had {} mg/L", oxygen)));
      while (rig.siren) rig.acknowledge();
    }
  }
}

TEST(Coincidences, PercentagesThatHoverAroundTheLargestPossibleValueStayInDoubt) {
  AlarmRig rig;
  for (const double percentage : {44.2, 44.9, 45.3}) rig.hold(percentage, 1min);
  rig.hold(44.4, 11min);
  EXPECT_TRUE(rig.siren);
}

TEST(Coincidences, AHandReadingNearZeroSaysNothingOfAProbesUnit) {
  AlarmRig rig;
  rig.run(80, 1, 80min);
  rig.hold(1, 2min);
  rig.by_hand(0.1);
  rig.run(1, 20, 3h);
  EXPECT_NE(rig.level(AlertKind::sensor), Level::none);
}

TEST(Coincidences, ARestartGivesNoTimeForLatenessThatHadEnded) {
  AlarmRig rig;
  rig.hold(8, 4h, {.gap = 30min});
  for (const auto late : {8min, 8min, 8min, 8min, 8min, 8min, 8min, 8min, 0min}) {
    rig.publish("p1", "telemetry",
                {{"sensor", "sonde"}, {"time", rig.time(late)}, {"do_mg_l", 8 + rig.now.steady / 1000.0min}});
    rig.pass(30min);
  }
  rig.restart();
  rig.pass(46min);
  EXPECT_TRUE(rig.siren);
}

TEST(Coincidences, ABacklogShowsThatAProbeIsStuck) {
  AlarmRig rig;
  rig.hold(8, 20min);
  rig.pass(4h);
  for (Millis ago = 3h; ago >= 0min; ago -= 5min) {
    rig.publish("p1", "telemetry", {{"sensor", "sonde"}, {"time", rig.time(ago)}, {"do_mg_l", 6.37}});
  }
  rig.pass(1min);
  EXPECT_EQ(rig.state().level, Level::unknown);
  EXPECT_TRUE(rig.siren);
}

TEST(Coincidences, AStuckProbesSevereValueCountsAgainAfterItsMaintenance) {
  AlarmRig rig;
  for (int i = 0; i < 10; ++i) {
    rig.hold(8, 20min);
    rig.send(0.71, "other");
  }
  rig.enter({{"type", "maintenance"}, {"sensor", "other"}, {"minutes", 15}});
  rig.hold(8, 14min);
  ASSERT_EQ(rig.level(AlertKind::water), Level::none);
  rig.hold(8, 4min);
  EXPECT_EQ(rig.level(AlertKind::water), Level::severe);
}

TEST(SlowProbe, ItsReportsDuringMaintenanceKeepItsRhythm) {
  AlarmRig rig;
  for (int i = 0; i < 3; ++i) {
    rig.hold(4.6, 15min, {.gap = 15min});
    rig.enter({{"type", "maintenance"}, {"minutes", 10}});
    rig.hold(4.7, 15min, {.gap = 15min});
  }
  rig.send(4.6);
  rig.pass(40min);
  EXPECT_TRUE(rig.siren);
}

TEST(Distrust, ALastLowValueWithAWrongTimeMakesTheSilenceAfterItUrgent) {
  AlarmRig rig;
  rig.hold(7, 20min);
  rig.hold(4.8, 1min, {.clock_error = -40min});
  rig.pass(11min);
  EXPECT_TRUE(rig.siren);
}

}  // namespace
}  // namespace pondwatch::test
