// What happens on sound farms, and has to wake nobody or wake them seldom.
#include <gmock/gmock.h>

#include <cmath>

#include "tests/service/alarms/alarm_rig.hpp"

namespace pondwatch::test {
namespace {

TEST(OrdinaryDays, AProbeThatWasCheckedInAirIsBelievedOnceItIsBack) {
  for (const double oxygen : {4.8, 11.0}) {
    AlarmRig rig;
    rig.hold(oxygen, 10min);
    rig.enter({{"type", "maintenance"}, {"minutes", 60}});
    rig.run(97, 101, 45min);
    rig.hold(oxygen, 90min);
    EXPECT_NE(rig.state().level, Level::unknown);
    EXPECT_EQ(rig.rings(), 0);
  }
}

TEST(OrdinaryDays, AProbeIsBelievedWhenItReturnsFromAFewStrayValues) {
  for (const auto& [oxygen, stray] : {std::pair(7.0, 148.0), {13.0, 48.0}}) {
    AlarmRig rig;
    rig.hold(oxygen, 10min);
    rig.run(stray, stray + 4, 5min);
    rig.hold(oxygen, 70min);
    EXPECT_EQ(rig.state().level, Level::none);
    EXPECT_EQ(rig.rings(), 0);
  }
}

TEST(OrdinaryDays, OnlyLowValuesThatLastCutMaintenanceShort) {
  AlarmRig rig;
  rig.hold(8, 10min);
  rig.enter({{"type", "maintenance"}, {"minutes", 180}});
  rig.hold(8, 70min);
  rig.hold(0.2, 5min);
  rig.hold(8, 10min);
  EXPECT_EQ(rig.rings(), 0);
  rig.hold(2, 14min);
  EXPECT_TRUE(rig.siren);
}

TEST(OrdinaryDays, OneDelayedReadingDoesNotShortenASlowProbesTime) {
  AlarmRig rig;
  rig.hold(7, 2h, {.gap = 10min});
  double oxygen = 4.7;
  for (const auto delay : {0min, 9min, 0min, 3min, 9min, 0min}) {
    rig.pass(delay);
    rig.publish("p1", "telemetry", {{"sensor", "sonde"}, {"time", rig.time(delay)}, {"do_mg_l", oxygen += 0.03}});
    rig.pass(10min - delay);
  }
  EXPECT_EQ(rig.rings(), 0);
}

TEST(OrdinaryDays, AnHourlyProbesWarningStandsBetweenItsReadings) {
  AlarmRig rig({.with_model = true});
  for (int hour = 0; hour <= 14; ++hour) {
    rig.send(5.6 + 3 * std::cos((hour - 3) / 24.0 * 2 * M_PI));
    rig.pass(1h);
  }
  const auto is_new_warning = [](const Alert& alert) {
    return alert.subject.kind == AlertKind::forecast && alert.event == AlertEvent::raised;
  };
  EXPECT_EQ(std::ranges::count_if(rig.alerts, is_new_warning), 1);
}

TEST(OrdinaryDays, ALabsPhThatNobodyMeasuresAgainIsAskedForOnceAShift) {
  AlarmRig rig;
  rig.hold(7, 5min);
  rig.enter({{"type", "lab"}, {"values", {{"ph", 9.8}}}});
  int asked = 0;
  for (int i = 0; i < 24; ++i) {
    rig.hold(7, 30min, {.gap = 5min});
    asked += rig.siren ? 1 : 0;
    if (rig.siren) rig.acknowledge();
  }
  EXPECT_THAT(asked, testing::AllOf(testing::Ge(3), testing::Le(4)));
}

}  // namespace
}  // namespace pondwatch::test
