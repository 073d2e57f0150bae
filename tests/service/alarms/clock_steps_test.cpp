// The box's own clock is set while ponds are being watched.
#include "tests/service/alarms/alarm_rig.hpp"

namespace pondwatch::test {
namespace {

TEST(ClockSetBack, MaintenanceEndsAndDoesNotComeRoundAgain) {
  for (const bool restarts : {false, true}) {
    AlarmRig rig;
    rig.hold(8, 20min);
    rig.enter({{"type", "maintenance"}, {"minutes", 240}});
    rig.hold(8, 10min);
    rig.now.wall -= 1h;
    rig.hold(8, 70min);
    if (restarts) rig.restart();
    rig.hold(2, 1min);
    EXPECT_TRUE(rig.siren);
  }
}

TEST(ClockSetBack, AStockingFollowsTheHarvestBeforeIt) {
  AlarmRig rig;
  rig.stock();
  rig.hold(8, 20min);
  rig.enter({{"type", "harvest"}, {"weight_kg", 1500}, {"final", true}});
  rig.now.wall -= 6h;
  rig.stock();
  rig.hold(2, 1min);
  EXPECT_TRUE(rig.siren);
}

TEST(ClockSetBack, AHandReadingHoldsUntilTheRoundThatIsNowNext) {
  AlarmRig rig({.pond_keys = "oxygen_by = 'hand'\nrounds = ['06:00', '13:45']"});
  rig.by_hand(8);
  rig.now.wall -= 4h;
  rig.pass(6h);
  EXPECT_EQ(rig.rings(), 0);
  rig.pass(1h);
  EXPECT_TRUE(rig.siren);
}

TEST(ClockSetBack, AFallIsRememberedWhenTheClockGoesBack) {
  AlarmRig rig;
  rig.run(9, 5.5, 20min);
  rig.now.wall -= 3h;
  rig.pass(10min);
  EXPECT_TRUE(rig.siren);
}

TEST(ClockSetBack, ARestartUnderAClockThatWentBackGivesABlindPondNoFreshHour) {
  AlarmRig rig;
  rig.stock();
  rig.hold(9, 3min);
  rig.restart(-24h);
  rig.pass(2min);
  EXPECT_TRUE(rig.siren);
}

TEST(ClockSetAhead, ABoxClockThatStepsAheadDoesNotMakeASevereProbesNextValueOld) {
  AlarmRig rig;
  const AlarmRig::Probe slow{.sensor = "slow", .gap = 15min};
  rig.hold(2, 45min, slow);
  rig.now.wall += 5h;
  rig.publish("p1", "telemetry", {{"sensor", "slow"}, {"time", rig.time(5h)}, {"do_mg_l", 2.1}});
  rig.hold(9, 10min);
  EXPECT_EQ(rig.level(AlertKind::water), Level::severe);
}

TEST(ClockSetAhead, ValuesFromBeforeTheStartGetTheirTrueAge) {
  AlarmRig rig;
  rig.hold(8, 20min);
  rig.restart(2min);
  rig.pass(30s);
  rig.now.wall += 4h;
  rig.pass(2min);
  EXPECT_TRUE(rig.siren);
}

TEST(ClockSetAhead, AHandReadingEnteredLateKeepsItsAge) {
  AlarmRig rig;
  rig.by_hand(8);
  rig.hold(8, 20min);
  rig.now.wall += 4h;
  rig.pass(40min);
  rig.by_hand(8, 30min);
  rig.pass(31min);
  EXPECT_TRUE(rig.siren);
}

TEST(ClockSetAhead, AFallIsRememberedPastTheNextReading) {
  AlarmRig rig;
  rig.run(9, 5.6, 20min);
  rig.now.wall += 11h;
  rig.hold(5.5, 1min);
  rig.pass(11min);
  EXPECT_TRUE(rig.siren);
}

TEST(ClockSetBack, AHandReadingFromBeforeDoesNotComeRoundAgainAtARestart) {
  AlarmRig rig({.pond_keys = "oxygen_by = 'hand'"});
  rig.now.wall += 3h;
  rig.by_hand(7.2);
  rig.now.wall -= 3h;
  rig.pass(1h);
  rig.by_hand(4.5);
  rig.pass(3h);
  rig.restart();
  rig.pass(3min);
  EXPECT_EQ(rig.state().values[Quantity::oxygen], 4.5);
}

TEST(ClockSetAhead, AHandReadingKeepsItsAgeAndItsPlaceAndCanBeTakenBack) {
  AlarmRig rig({.pond_keys = "oxygen_by = 'hand'"});
  const auto low = rig.by_hand(2.6);
  rig.now.wall += 7h;
  rig.pass(5min);
  rig.by_hand(6, 20min);
  rig.pass(10min);
  EXPECT_EQ(rig.level(AlertKind::water), Level::severe);
  EXPECT_THAT(rig.told.back().text, testing::ContainsRegex("1[0-5] min ago"));
  rig.enter({{"type", "retract"}, {"corrects", low.id}});
  rig.pass(10min);
  EXPECT_EQ(rig.level(AlertKind::water), Level::none);
}

TEST(ClockStoodStill, AProbesClockThatIsALittleAheadDoesNotKeepItsValueFresh) {
  AlarmRig rig;
  rig.hold(4.5, 2h, {.gap = 15min});
  rig.publish("p1", "telemetry", {{"sensor", "sonde"}, {"time", rig.time(-110s)}, {"do_mg_l", 4.4}});
  rig.pass(5s);
  rig.restart(70s);
  rig.pass(2min);
  EXPECT_TRUE(rig.siren);
}

}  // namespace
}  // namespace pondwatch::test
