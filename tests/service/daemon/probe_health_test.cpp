#include "tests/service/daemon/farm_rig.hpp"

namespace pondwatch::test {

TEST(ProbeHealth, SentinelsAreSensorFaultsAndTheStalenessTimerRunsOn) {
  for (const auto& bad : {Values{{-127, -1, -1}}, Values{{0, 0, 0}}, Values{{85, 99, 14}}}) {
    FarmRig rig;
    rig.hold(6, 40min);
    EXPECT_EQ(rig.send(bad).flags[Quantity::oxygen], Quality::fail);
    EXPECT_NE(rig.open_level(AlertKind::sensor), Level::none);
    for (int i = 0; i < 14; ++i, rig.pass(1min)) rig.send(bad);
    EXPECT_EQ(rig.states.back().level, Level::unknown);
    EXPECT_EQ(rig.open_level(AlertKind::sensor), Level::medium);
    rig.hold(6, 5min);
    EXPECT_TRUE(rig.states.back().alerts.empty());
    EXPECT_TRUE(rig.events(AlertKind::water).empty());
  }
}

TEST(ProbeHealth, ZeroOxygenBesideSaneValuesWakesSomeoneButALoneZeroDegreesDoesNot) {
  FarmRig rig;
  rig.send({{0}}, "thermometer");
  EXPECT_TRUE(rig.events(AlertKind::water).empty());
  rig.send(water_with(0));
  EXPECT_EQ(rig.open_level(AlertKind::water), Level::severe);
}

TEST(ProbeHealth, ADeadPhProbeStopsNoOxygenAlarm) {
  FarmRig rig;
  rig.hold(6, 40min);
  for (int i = 0; i < 20; ++i, rig.pass(1min)) rig.send({{28, 6 + i * 0.01}});
  EXPECT_EQ(rig.states.back().levels[Quantity::oxygen], Level::none);
  EXPECT_EQ(rig.states.back().level, Level::unknown);
  EXPECT_EQ(rig.open_level(AlertKind::sensor, Quantity::ph), Level::light);
  rig.send({{28, 2}});
  rig.pass(2min);
  EXPECT_EQ(rig.states.back().level, Level::severe);
}

TEST(ProbeHealth, CachedValuesAreOneFrozenAlertAndUnknown) {
  FarmRig rig;
  for (int i = 0; i < 30; ++i, rig.pass(5min)) rig.send(water_with(6.42));
  ASSERT_EQ(rig.alerts.size(), 1U);
  EXPECT_EQ(rig.alerts[0].subject.quantity, Quantity::oxygen);
  for (const auto quantity : forecast_quantities) EXPECT_EQ(rig.states.back().levels[quantity], Level::unknown);
  rig.send(water_with(6.3));
  EXPECT_EQ(rig.alerts.back().event, AlertEvent::cleared);
}

TEST(ProbeHealth, APhThatHoldsForHoursIsHealthy) {
  FarmRig rig;
  for (int i = 0; i < 40; ++i, rig.pass(15min)) rig.send({{28 + i * 0.1, 6 + i * 0.01, 8.18}});
  EXPECT_TRUE(rig.alerts.empty());
}

TEST(ProbeHealth, SlowAndBurstyProbesAreNotSilent) {
  FarmRig rig;
  for (int i = 0; i < 20; ++i, rig.pass(30min)) {
    for (int j = 0; j < (i < 10 ? 1 : 20); ++j, rig.pass(100ms)) rig.send(water_with(6 + i * 0.01, i));
  }
  EXPECT_TRUE(rig.alerts.empty());
  for (const auto& state : rig.states) {
    const bool rhythm_is_known = state.time > evening() + 62min;
    EXPECT_TRUE(!rhythm_is_known || state.level == Level::none);
  }
}

TEST(ProbeHealth, EveryProbeGoingSilentIsOneAlarm) {
  FarmRig rig(40);
  const auto report = [&](std::size_t ponds, int minutes) {
    for (int i = 0; i < minutes; i += 5, rig.pass(5min)) {
      for (std::size_t pond = 0; pond < ponds; ++pond) rig.send(water_with(6 + i * 0.001, i), "sonde", 0ms, pond);
    }
  };
  report(40, 40);
  rig.pass(2h);
  ASSERT_EQ(rig.alerts.size(), 2U);
  EXPECT_EQ(rig.alerts[0].pond, whole_farm);
  EXPECT_EQ(rig.alerts[1].level, Level::severe);
  report(39, 30);  // One pond does not come back.
  ASSERT_EQ(rig.alerts.size(), 4U);
  EXPECT_EQ(rig.alerts[2].event, AlertEvent::cleared);
  EXPECT_EQ(rig.alerts[3].pond, "p40");
}

TEST(ProbeHealth, AReplacedProbeIsForgottenAfterADay) {
  FarmRig rig;
  rig.hold(6, 40min, "old");
  for (int i = 0; i < 100; ++i, rig.pass(15min)) rig.send(water_with(6 + i * 0.01, i), "new");
  ASSERT_FALSE(rig.alerts.empty());
  EXPECT_EQ(rig.alerts.back().worst, Level::light);
  EXPECT_TRUE(rig.states.back().alerts.empty());
}

TEST(ProbeCareRecords, MaintenanceKeepsReadingsOutAndExpiresByItself) {
  FarmRig rig;
  rig.hold(6, 10min);
  rig.enter(record::Maintenance{"sonde", 30});
  EXPECT_TRUE(rig.send(water_with(0.5)).maintenance);
  rig.hold(0.5, 29min);
  EXPECT_TRUE(rig.alerts.empty());
  EXPECT_EQ(rig.states.back().level, Level::unknown);
  rig.hold(0.5, 3min);
  EXPECT_EQ(rig.open_level(AlertKind::water), Level::severe);
}

TEST(ProbeCareRecords, CalibrationCorrectsLaterReadingsAndQuestionsATypo) {
  FarmRig rig;
  EXPECT_EQ(rig.enter(record::Calibration{"sonde", Quantity::oxygen, {{0.8, 8}}}).verdict, Verdict::questioned);
  rig.enter(record::Calibration{"sonde", Quantity::oxygen, {{8, 7}}});
  rig.enter(record::Calibration{"sonde", Quantity::ph, {{4.2, 4}, {7.5, 7}}});
  const auto values = rig.send({{28, 3.5, 8.6}}).reading.values;
  EXPECT_DOUBLE_EQ(*values[Quantity::oxygen], 2.5);
  EXPECT_NEAR(*values[Quantity::ph], 8, 1e-9);
  EXPECT_EQ(rig.open_level(AlertKind::water), Level::severe);
  EXPECT_EQ(rig.send(water_with(3.5), "sonde", 1h).reading.values[Quantity::oxygen], 3.5);
  EXPECT_EQ(rig.send(water_with(3.5), "other").reading.values[Quantity::oxygen], 3.5);
}

TEST(ProbeCareRecords, ACrashIsFlaggedAsASpikeAndStillAlarms) {
  FarmRig rig;
  rig.hold(8, 5min);
  EXPECT_EQ(rig.send(water_with(8.1)).flags[Quantity::oxygen], Quality::good);
  EXPECT_EQ(rig.send(water_with(1)).flags[Quantity::oxygen], Quality::suspect);
  EXPECT_EQ(rig.open_level(AlertKind::water), Level::severe);
}

}  // namespace pondwatch::test
