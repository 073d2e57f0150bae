// Readings and records that are discarded, corrected or distrusted.
#include "tests/service/alarms/alarm_rig.hpp"

namespace pondwatch::test {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST_P(EverySpecies, AClockThatStandsStillHidesNothing) {
  for (const Millis stopped_for : {0h, 3h}) {
    AlarmRig rig({.species = GetParam()});
    const auto stamp = rig.time(stopped_for);
    for (int i = 0; i < 20; ++i, rig.pass(1min))
      rig.publish("p1", "telemetry", {{"time", stamp}, {"do_mg_l", 9 + 0.1 * (i % 2)}});
    EXPECT_EQ(rig.state().level, Level::none);
    rig.publish("p1", "telemetry", {{"time", stamp}, {"do_mg_l", 1.0}});
    EXPECT_TRUE(rig.siren);
  }
}

TEST(Clocks, TheSameOldSevereReadingAgainAndAgainRings) {
  AlarmRig rig;
  const auto stamp = rig.time(26h);
  for (int i = 0; i < 3; ++i, rig.pass(1min)) rig.publish("p1", "telemetry", {{"time", stamp}, {"do_mg_l", 1.0}});
  EXPECT_EQ(rig.level(AlertKind::water), Level::severe);
  EXPECT_EQ(must(rig.stored().holdings()).readings, 1);
}

void upload(AlarmRig& rig, double oxygen, Millis behind, int batches) {
  for (int batch = 0; batch < batches; ++batch) {
    rig.pass(15min);
    for (int i = 4; i >= 0; --i) {
      rig.publish("p1", "telemetry",
                  {{"sensor", "logger"}, {"time", rig.time(behind + i * 3min)}, {"do_mg_l", oxygen + 0.02 * i}});
    }
    rig.pass(10s);
  }
}

TEST(Clocks, ABatchLoggerThatIsHoursBehindRingsAndIsThenBelieved) {
  for (const Millis behind : {Millis(330min), Millis(400 * 24h)}) {
    AlarmRig rig;
    upload(rig, 1, behind, 1);
    EXPECT_TRUE(rig.siren);
    upload(rig, 1, behind, 1);
    EXPECT_EQ(rig.level(AlertKind::water), Level::severe);
    upload(rig, 8, behind, 4);
    EXPECT_THAT(rig.state().alerts, testing::IsEmpty());
  }
}

TEST(Clocks, ABatchLoggerWhoseClockJumpsBackRingsWithItsSecondBatch) {
  AlarmRig rig;
  upload(rig, 8, 0ms, 4);
  upload(rig, 1, 330min, 2);
  EXPECT_EQ(rig.level(AlertKind::water), Level::severe);
}

TEST(Clocks, AnOldDipInABacklogRingsNobody) {
  AlarmRig rig;
  rig.hold(8, 5min);
  for (int i = 100; i > 20; --i)
    rig.publish("p1", "telemetry", {{"sensor", "sonde"}, {"time", rig.time(i * 1min)}, {"do_mg_l", 1.5}});
  rig.hold(8, 5min);
  EXPECT_THAT(rig.alerts, testing::IsEmpty());
}

TEST(Repeats, ASequenceThatStartsAgainIsStoredAndJudgedAndARealRepeatIsNot) {
  for (const std::string clock : {"right", "none", "1970"}) {
    AlarmRig rig;
    std::vector<Json> sent;
    const auto send = [&](int seq, double oxygen) {
      auto& reading = sent.emplace_back(Json{{"sensor", "sonde"}, {"boot", "b"}, {"seq", seq}, {"do_mg_l", oxygen}});
      if (clock != "none") reading["time"] = clock == "right" ? rig.time() : rfc3339(Time{rig.now.steady});
      rig.publish("p1", "telemetry", reading);
      rig.pass(1min);
    };
    rig.enter({{"type", "calibration"},
               {"sensor", "sonde"},
               {"quantity", "do_mg_l"},
               {"points", {{{"measured", 8}, {"actual", 7.8}}}}});
    for (int seq = 0; seq < 15; ++seq) send(seq, 8 + 0.01 * seq);
    for (int seq = 0; seq < 3; ++seq) send(seq, 1);
    EXPECT_EQ(rig.level(AlertKind::water), Level::severe) << clock;
    rig.restart(20min);
    for (const auto& reading : sent) rig.publish("p1", "telemetry", reading);
    EXPECT_EQ(must(rig.stored().holdings()).readings, 18) << clock;
  }
}

Receipt calibrate(AlarmRig& rig, const std::vector<std::pair<double, double>>& points, bool confirmed = false) {
  Json record{{"type", "calibration"}, {"sensor", "sonde"}, {"quantity", "do_mg_l"}, {"confirmed", confirmed}};
  for (const auto& [measured, actual] : points)
    record["points"].push_back({{"measured", measured}, {"actual", actual}});
  return rig.enter(record);
}

TEST_P(EverySpecies, ACalibrationIsJudgedByItsEffectAtTheLimits) {
  EXPECT_EQ(calibrate(rig_, {{98, 100}}, true).verdict, Verdict::refused);
  EXPECT_EQ(calibrate(rig_, {{4, 8}, {8, 4}}, true).verdict, Verdict::refused);
  EXPECT_EQ(calibrate(rig_, {{6, 8}}).verdict, Verdict::questioned);
  const auto receipt = calibrate(rig_, {{7, 8.5}, {10, 10}});
  EXPECT_EQ(receipt.verdict, Verdict::questioned);
  EXPECT_THAT(receipt.message, HasSubstr(fmt::format("reads {:g} mg/L would count as", rig_.limit())));
  EXPECT_EQ(calibrate(rig_, {{0, 0}, {7, 8}}).verdict, Verdict::accepted);
}

TEST_P(EverySpecies, NotEvenAConfirmedCalibrationHidesSevereOxygen) {
  EXPECT_EQ(calibrate(rig_, {{7, 8.5}, {10, 10}}, true).verdict, Verdict::accepted);
  rig_.send(8);
  EXPECT_EQ(rig_.state().values[Quantity::oxygen], 9);
  rig_.send(at(0.9));
  EXPECT_TRUE(rig_.siren);
}

TEST(Maintenance, OneDatedAheadIsQuestioned) {
  AlarmRig rig;
  EXPECT_EQ(rig.enter({{"type", "maintenance"}, {"time", rig.time(-18h)}}).verdict, Verdict::questioned);
  rig.send(1);
  EXPECT_TRUE(rig.siren);
}

TEST(Maintenance, EndingOneProbesLeavesTheOthers) {
  for (const bool whole_pond : {false, true}) {
    AlarmRig rig;
    for (const auto* sensor : {"a", "b"})
      rig.enter({{"type", "maintenance"}, {"sensor", whole_pond ? Json() : Json(sensor)}});
    rig.pass(5min);
    rig.enter({{"type", "maintenance"}, {"sensor", "a"}, {"minutes", 0}});
    rig.send(1, "b");
    EXPECT_FALSE(rig.siren);
    rig.send(1, "a");
    EXPECT_TRUE(rig.siren);
  }
}

TEST(Maintenance, AProbeWhoseClockIsOffIsCoveredFromStartToEnd) {
  for (const Millis error : {-90s, 90s, -600s}) {
    AlarmRig rig;
    const AlarmRig::Probe probe{.gap = 30s, .clock_error = error};
    rig.hold(8, 5min, probe);
    rig.enter({{"type", "maintenance"}, {"minutes", 20}});
    rig.hold(0.5, 20min, probe);
    rig.hold(8, 5min, probe);
    EXPECT_THAT(rig.alerts, testing::IsEmpty()) << error.count();
  }
}

TEST_P(EverySpecies, APondIsWatchedWhileItsEmptinessIsInDoubt) {
  rig_.stock();
  const Json harvest{{"type", "harvest"}, {"weight_kg", 20}, {"final", true}};
  const auto questioned = rig_.enter(harvest);
  EXPECT_EQ(questioned.verdict, Verdict::questioned);
  rig_.send(0.8);
  EXPECT_TRUE(rig_.siren);
  auto confirmed = harvest;
  confirmed.update({{"confirmed", true}, {"corrects", questioned.id}});
  rig_.enter(confirmed);
  rig_.send(0.8);
  EXPECT_FALSE(rig_.siren);

  rig_.pass(1h);
  const auto restocking = rig_.enter({{"type", "stocking"}, {"count", 1e6}, {"mean_weight_g", 500}});
  EXPECT_EQ(restocking.verdict, Verdict::questioned);
  rig_.restart(20 * 24h);
  rig_.send(0.8);
  EXPECT_EQ(rig_.level(AlertKind::water), Level::severe);
  rig_.enter({{"type", "retract"}, {"corrects", restocking.id}});
  EXPECT_TRUE(rig_.state().dry);
}

TEST(StrayPonds, APondWithACropCannotVanishFromTheConfigUnnoticed) {
  AlarmRig rig({.ponds = {"p1", "spare"}});
  rig.stock();
  rig.hold(2, 2min);
  const auto refused = rig.reload({"P1", "spare"});
  ASSERT_FALSE(refused);
  EXPECT_THAT(refused.error().message, HasSubstr("pondwatch rename p1"));
  must(rig.reload({"p1"}));
  rig.acknowledge();
  rig.restart_with({"P1"});
  rig.pass(10s);
  EXPECT_TRUE(rig.siren);
  for (const auto& alert : rig.alerts) EXPECT_THAT(alert.message, Not(HasSubstr("Resolved")));
  rig.restart_with({"p1"});
  EXPECT_FALSE(rig.open(AlertKind::system, std::nullopt));
}

TEST(StrayPonds, ReadingsForAnUnknownPondAreAnAlertAndRingIfSevere) {
  AlarmRig rig;
  rig.send(7, "sonde", "p9");
  EXPECT_THAT(rig.alerts, testing::IsEmpty());
  rig.send(7, "sonde", "p9");
  EXPECT_THAT(rig.open(AlertKind::sensor).value().message, HasSubstr("\"p9\""));
  EXPECT_FALSE(rig.siren);
  rig.send(2.7, "sonde", "p9");
  rig.acknowledge();
  rig.send(2.6, "sonde", "p9");
  EXPECT_FALSE(rig.siren);
  rig.send(1.5, "sonde", "p9");
  EXPECT_TRUE(rig.siren);
  for (int i = 0; i < 100; ++i) rig.send(7, "sonde", fmt::format("made-up-{}", i / 2));
  EXPECT_LT(rig.alerts.size(), 20U);
  rig.pass(80min);
  EXPECT_FALSE(rig.open(AlertKind::sensor));
}

TEST_P(EverySpecies, AProbeThatSendsPercentagesStaysDistrustedUntilItIsPutRight) {
  rig_.run(80, 50, 12min);
  rig_.restart();
  rig_.run(50, 15, 12min);
  EXPECT_EQ(rig_.state().level, Level::unknown);
  EXPECT_TRUE(rig_.siren);
  for (const auto& alert : rig_.alerts) EXPECT_NE(alert.event, AlertEvent::cleared);
  rig_.run(15, 95, 5min);
  rig_.hold(8, 4min);
  EXPECT_THAT(rig_.state().alerts, testing::IsEmpty());
}

TEST(Probes, AGlitchIsNoPercentage) {
  AlarmRig rig;
  rig.hold(7, 5min);
  for (const double garbage : {85, 250}) rig.send(garbage);
  rig.hold(7, 4min);
  EXPECT_EQ(rig.state().level, Level::none);
  EXPECT_THAT(rig.told, testing::IsEmpty());
}

TEST(Probes, NewNamesDoNotPushOutTheOxygenProbe) {
  for (const auto* quantity : {"ph", "do_mg_l"}) {
    AlarmRig rig;
    rig.send(2);
    rig.pass(11min);
    for (int i = 0; i < 200; ++i) rig.publish("p1", "telemetry", {{"sensor", std::to_string(i)}, {quantity, 8}});
    rig.hold(8, 10min, {.sensor = "199"});
    EXPECT_EQ(rig.level(AlertKind::water), Level::severe);
    EXPECT_THAT(must(rig.stored().probes()), testing::Contains(testing::Field(&ProbeMemory::sensor, "sonde")));
  }
}

TEST(Probes, OneThatMovesOnlyInItsLastDigitIsStuckWhateverTheRestarts) {
  for (const auto& [step, hours] : {std::pair(0.01, 7), {0.1, 25}}) {
    AlarmRig rig;
    for (int i = 0; i < 2 * hours; ++i, rig.pass(30min)) {
      EXPECT_TRUE(i != 8 || rig.state().level == Level::none);
      if (i % 10 == 9) rig.restart();
      rig.send(6.5 + step * (i % 2));
    }
    EXPECT_EQ(rig.state().level, Level::unknown);
    EXPECT_THAT(rig.open(AlertKind::sensor).value().message, HasSubstr("stuck"));
    EXPECT_TRUE(rig.siren);
  }
}

TEST(Probes, AThermometerThatJumpsToNearZeroIsAFaultButRealColdAlarms) {
  for (const auto& [species, warm, after, is_fault] : {std::tuple("whiteleg_shrimp", 26.1, -0.6, true),
                                                       {"rainbow_trout", 12, 1.2, true},
                                                       {"whiteleg_shrimp", 26.1, 15, false},
                                                       {"rainbow_trout", 5, 1.5, false}}) {
    AlarmRig rig({.species = species});
    for (int i = 0; i < 12; ++i, rig.pass(5min)) {
      rig.publish("p1", "telemetry", {{"temperature_c", (i < 2 ? warm : after) + 0.01 * i}, {"do_mg_l", 9 + 0.1 * i}});
    }
    EXPECT_EQ(rig.level(AlertKind::water, Quantity::temperature) == Level::severe, !is_fault) << after;
    EXPECT_EQ(rig.open(AlertKind::sensor, Quantity::temperature).has_value(), is_fault) << after;
  }
}

TEST(Repeats, ADeadProbesLastValueResentForEverIsNotFresh) {
  AlarmRig rig;
  rig.hold(3.5, 5min);
  const Json last{{"sensor", "sonde"}, {"time", rig.time()}, {"do_mg_l", 3.4}};
  for (int i = 0; i < 12; ++i, rig.pass(1min)) rig.publish("p1", "telemetry", last);
  EXPECT_EQ(rig.state().level, Level::unknown);
  EXPECT_TRUE(rig.siren);
}

TEST(Repeats, ManyNumberedReadingsWithOneTimeAreEachStoredOnce) {
  AlarmRig rig;
  const auto stamp = rig.time();
  for (int round = 0; round < 2; ++round, rig.restart(20min)) {
    for (int seq = 0; seq < 50; ++seq) {
      rig.publish("p1", "telemetry",
                  {{"sensor", "sonde"}, {"boot", "b"}, {"seq", seq}, {"time", stamp}, {"do_mg_l", 8 + 0.01 * seq}});
    }
  }
  EXPECT_EQ(must(rig.stored().holdings()).readings, 50);
}

TEST(Clocks, ABacklogThatComesSlowlyIsNotTheWaterNow) {
  AlarmRig rig;
  const auto start = rig.now.wall - 10h;
  for (int i = 0; i < 40; ++i, rig.pass(5s))
    rig.publish("p1", "telemetry", {{"time", rfc3339(start + i * 1min)}, {"do_mg_l", 2.5}});
  EXPECT_EQ(rig.level(AlertKind::water), Level::none);
}

TEST(Probes, ASpikeOrAFailureCodeLeavesAGreenPondTrusted) {
  for (const auto& [garbage, times] : {std::pair(48, 1), {99, 8}}) {
    AlarmRig rig;
    rig.hold(13, 3min);
    for (int i = 0; i < times; ++i, rig.pass(1min)) rig.send(garbage);
    rig.hold(13, 12min);
    EXPECT_EQ(rig.state().level, Level::none);
  }
}

TEST(Harvests, ARestockingDatedBeforeALateFinalHarvestKeepsThePondWatched) {
  AlarmRig rig;
  rig.enter({{"type", "stocking"}, {"count", 100000}, {"mean_weight_g", 15}, {"time", rig.time(10 * 24h)}});
  rig.enter({{"type", "harvest"}, {"weight_kg", 1500}, {"final", true}});
  rig.pass(1min);
  rig.enter(
      {{"type", "stocking"}, {"count", 90000}, {"mean_weight_g", 1}, {"time", rig.time(24h)}, {"confirmed", true}});
  rig.restart();
  rig.send(1);
  EXPECT_TRUE(rig.siren);
}

}  // namespace
}  // namespace pondwatch::test
