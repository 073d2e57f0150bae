#include "service/farm/intake/sensor_gate.hpp"
#include "tests/service/daemon/farm_rig.hpp"

namespace pondwatch::test {

TEST(DeviceClocks, ImpossibleStampsGiveWayToTheTimeOfReceipt) {
  DeviceClock clock;
  EXPECT_EQ(clock.settle({.time = from_epoch_ms(5000)}, evening()), evening());
  EXPECT_EQ(clock.settle({.time = evening() + 7 * 24h}, evening()), evening());
  EXPECT_EQ(clock.settle({.time = std::nullopt}, evening()), evening());
  EXPECT_EQ(clock.settle({.time = evening() - 30s}, evening()), evening() - 30s);
}

TEST(DeviceClocks, AWrongZoneIsToldFromABacklog) {
  DeviceClock wrong;
  DeviceClock catching_up;
  for (int i = 0; i < 200; ++i) {
    const auto live = evening() + i * 30s;
    EXPECT_EQ(wrong.settle({.time = live - 8h}, live), i < 2 ? live - 8h : live);
    EXPECT_EQ(catching_up.settle({.time = live - 8h}, evening() + i * 1s), live - 8h);
  }
}

TEST(Floods, AreLimitedPerSensorWhileABacklogIsNot) {
  SensorGate gate;
  const auto passed = [&](const std::string& sensor, int count, Millis age) {
    int through = 0;
    LoggedReading logged{.pond = "p1", .reading = {.sensor = sensor}, .received = evening()};
    for (int i = 0; i < count; ++i) {
      logged.reading.time = evening() - age * (i + 1);
      through += gate.pass(logged, 0ms) ? 1 : 0;
    }
    return through;
  };
  EXPECT_EQ(passed("loud", 30000, 0ms), SensorGate::burst);
  EXPECT_EQ(passed("quiet", 10, 0ms), 10);
  EXPECT_EQ(passed("spool", 30000, 1s), 30000);
}

TEST(BoxClock, FeedingWaitsWhileItIsBehindButAlarmsWork) {
  FarmRig rig(1, {12h + 30min});
  rig.enter(record::Stocking{100000, 10});
  rig.hold(6, 20min);
  rig.now.wall += 24h;
  rig.hold(6, 5min);
  rig.now.wall -= 6h;
  rig.hold(6, 1h);
  EXPECT_TRUE(rig.meals.empty());
  EXPECT_EQ(rig.events(AlertKind::system).size(), 1U);
  EXPECT_TRUE(rig.send(water_with(2)).clock_behind);
  EXPECT_EQ(rig.open_level(AlertKind::water), Level::severe);

  rig.enter(record::ClockIsRight{});
  EXPECT_EQ(rig.events(AlertKind::system).back().event, AlertEvent::cleared);
  rig.hold(6, 24h);
  EXPECT_EQ(rig.meals.size(), 1U);
}

TEST(BoxClock, AStepForwardCatchesUpNoSamplesAndSilencesNoProbe) {
  FarmRig rig;
  rig.hold(6, 40min);
  rig.states.clear();
  rig.now.wall += 9h;
  rig.pass(4min);
  EXPECT_EQ(rig.states.size(), 2U);
  EXPECT_TRUE(rig.alerts.empty());
}

TEST(Meals, UnknownOxygenWithholdsAndAHandReadingReleasesUnderTheSameId) {
  FarmRig rig(1, {18h + 10min});
  rig.enter(record::Stocking{100000, 10});
  rig.pass(12min);
  rig.send({{std::nullopt, 6.0}}, "hand");
  rig.hold(6, 30min);
  ASSERT_EQ(rig.meals.size(), 2U);
  EXPECT_EQ(rig.meals[0].amount_g, 0);
  EXPECT_EQ(rig.meals[1].id, rig.meals[0].id);
  EXPECT_GT(rig.meals[1].amount_g, 0);
}

}  // namespace pondwatch::test
