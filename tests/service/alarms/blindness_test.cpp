// Ponds whose oxygen cannot be seen.
#include "tests/service/alarms/alarm_rig.hpp"

namespace pondwatch::test {
namespace {

using testing::HasSubstr;

TEST_P(EverySpecies, AStockedPondThatIsNeverHeardFromIsBlind) {
  rig_.stock();
  rig_.pass(11min);
  EXPECT_EQ(rig_.level(AlertKind::sensor), Level::medium);
  rig_.restart();
  rig_.pass(48min);
  EXPECT_EQ(rig_.rings(), 0);
  rig_.pass(2min);
  EXPECT_EQ(rig_.rings(), 1);
}

TEST(Blindness, APondThatSendsNoOxygenIsBlindAndOneNotInUseIsNot) {
  AlarmRig rig({.ponds = {"p1", "spare"}});
  for (int i = 0; i < 13; ++i, rig.pass(5min)) rig.publish("p1", "telemetry", {{"ph", 8 + 0.01 * i}});
  EXPECT_EQ(rig.states.back().level, Level::unknown);
  EXPECT_TRUE(rig.siren);
  for (const auto& alert : rig.alerts) EXPECT_EQ(alert.pond, "p1");
}

TEST(Blindness, ANewProbeThatSendsOnlyFaultsAndStopsStaysBlind) {
  for (const auto* fault : {R"({"faults":[{"reason":"no answer"}]})", R"({"do_mg_l":-1})", R"({"hello":1})"}) {
    AlarmRig rig;
    for (int i = 0; i < 3; ++i, rig.pass(1min)) rig.publish("p1", "telemetry", Json::parse(fault));
    EXPECT_EQ(rig.level(AlertKind::sensor), Level::medium) << fault;
    rig.restart();
    rig.pass(60min);
    EXPECT_TRUE(rig.siren) << fault;
    for (const auto& alert : rig.alerts) EXPECT_EQ(alert.id, rig.alerts[0].id);
    EXPECT_NE(rig.alerts.back().event, AlertEvent::cleared);
  }
}

TEST(Blindness, NeitherAnOutageNorMaintenanceTeachesASlowerRhythm) {
  for (const std::string before : {"dropouts", "maintenance", "nothing", "one reading"}) {
    AlarmRig rig;
    if (before == "dropouts" || before == "maintenance") rig.hold(9, 10min, {.gap = 30s});
    if (before == "maintenance") rig.enter({{"type", "maintenance"}, {"minutes", 30}});
    for (int i = 0; i < (before == "dropouts" ? 4 : before == "nothing" ? 0 : 1); ++i, rig.pass(31min))
      rig.send(9.1 + 0.1 * i);
    rig.send(9);
    rig.pass(599s);
    EXPECT_EQ(rig.state().level, Level::none) << before;
    rig.pass(2s);
    EXPECT_EQ(rig.state().level, Level::unknown) << before;
  }
}

TEST_P(EverySpecies, AGapAtHighSteadyOxygenIsUnknownAtOnceAndRingsAfterAnHour) {
  const AlarmRig::Probe slow{.gap = 15min};
  rig_.hold(12, 90min, slow);
  rig_.pass(23min);
  EXPECT_EQ(rig_.state().level, Level::unknown);
  rig_.pass(7min);
  rig_.hold(12, 30min, slow);
  EXPECT_THAT(rig_.told, testing::IsEmpty());
  rig_.pass(44min);
  EXPECT_FALSE(rig_.siren);
  rig_.pass(61s);
  EXPECT_TRUE(rig_.siren);
}

TEST(Blindness, ASlowerProbeRingsOnBecomingUnknown) {
  AlarmRig rig;
  rig.hold(9, 3h, {.gap = 30min});
  rig.pass(44min);
  EXPECT_EQ(rig.state().level, Level::none);
  EXPECT_EQ(rig.rings(), 0);
  rig.pass(2min);
  EXPECT_EQ(rig.rings(), 1);
}

TEST(Blindness, LowOrFallingOxygenRingsAtOnce) {
  for (const auto& [from, to, rings] :
       {std::tuple(4.6, 4.6, true), {9, 6.5, true}, {12, 9, true}, {9, 8.7, false}, {5.5, 8, false}}) {
    AlarmRig rig;
    rig.hold(from, 5min);
    rig.run(from, to, 40min);
    rig.pass(9min + 1s);
    EXPECT_EQ(rig.siren, rings) << from << " to " << to;
  }
}

TEST(Blindness, AnAnswerLastsAShiftAndHandReadingsDoNotCutItShort) {
  AlarmRig rig;
  rig.hold(4.5, 5min);
  rig.pass(11min);
  rig.acknowledge();
  rig.by_hand(4.6);
  rig.pass(7h + 50min);
  EXPECT_EQ(rig.rings(), 0);
  rig.pass(14min);
  EXPECT_EQ(rig.rings(), 1);
}

TEST(Blindness, MaintenanceExcusesItOnlyForAnHourIfOxygenSeemsLow) {
  for (const double oxygen : {9.0, 1.5}) {
    AlarmRig rig;
    rig.hold(9, 5min);
    rig.enter({{"type", "maintenance"}, {"minutes", 1440}});
    rig.hold(oxygen, 55min, {.gap = 5min});
    EXPECT_THAT(rig.alerts, testing::IsEmpty());
    rig.hold(oxygen, 10min, {.gap = 5min});
    EXPECT_EQ(rig.siren, oxygen < 3);
    rig.pass(7h);
    EXPECT_TRUE(rig.siren);
  }
}

TEST(Outages, QuickProbesFallingSilentTogetherRingOnceWithinThreeMinutes) {
  for (const Millis gap : {20s, 60s}) {
    const std::vector<std::string> ponds{"p1", "p2", "p3"};
    AlarmRig rig({.ponds = ponds});
    rig.hold(9, 6min, {.gap = gap, .ponds = ponds});
    rig.pass(3min - gap);
    EXPECT_EQ(rig.rings(), 1);
    EXPECT_THAT(rig.told.back().text, HasSubstr("power"));
    rig.acknowledge();
    rig.pass(70min);
    rig.restart();
    rig.pass(10min);
    EXPECT_EQ(rig.rings(), 0);
    for (const auto& alert : rig.alerts) EXPECT_EQ(alert.pond, whole_farm);
    rig.hold(9, 4min, {.gap = gap, .ponds = {"p1", "p2"}});
    EXPECT_FALSE(rig.open(AlertKind::sensor, std::nullopt));
    EXPECT_EQ(rig.open(AlertKind::sensor).value().pond, "p3");
    EXPECT_EQ(rig.rings(), 1);
  }
}

TEST(Outages, AProbeOnBatteriesDoesNotHideAPowerCut) {
  AlarmRig rig({.ponds = {"p1", "p2", "p3"}});
  rig.hold(9, 6min, {.ponds = {"p1", "p2"}});
  rig.send(9, "buoy", "p3");
  rig.pass(2min);
  EXPECT_TRUE(rig.siren);
  rig.send(9.1, "buoy", "p3");
  rig.pass(4min);
  EXPECT_TRUE(rig.siren);
  rig.hold(9, 1min, {.ponds = {"p1", "p2"}});
  EXPECT_FALSE(rig.siren);
}

TEST(Outages, OnePondFallingSilentIsNoPowerCut) {
  AlarmRig rig({.ponds = {"p1", "p2"}});
  rig.hold(9, 6min, {.ponds = {"p1", "p2"}});
  rig.hold(9, 20min);
  rig.pass(20min);
  EXPECT_THAT(rig.told, testing::IsEmpty());
}

TEST(Guard, RingsWhereNoOtherRuleDoes) {
  FarmSettings farm;
  farm.add({"p1", "p1", *find_species("whiteleg_shrimp")});
  const FeedingSettings feeding;
  const auto rings_after = [&](OxygenGuard::Evidence evidence, std::optional<AlertKind> acknowledged) {
    FarmContext context{farm, feeding, Texts::in("en")};
    AlertBook book("p1", context);
    OxygenGuard guard(farm.ponds().front(), context, book);
    Now now;
    if (acknowledged) {
      book.set({{*acknowledged, Quantity::oxygen}, Level::severe}, now.wall);
      book.answer(book.open().front().incident, {.by = "Ana"}, {}, now.wall);
    }
    for (; now.steady < 24h && book.find({AlertKind::system, Quantity::oxygen, "unwatched"}) == nullptr;
         now = now + 1min) {
      guard.check(evidence, now);
    }
    return now.steady / 1min;
  };
  EXPECT_EQ(rings_after({true, 2.0}, {}), 4);
  EXPECT_EQ(rings_after({true, 2.0}, AlertKind::water), 67);
  EXPECT_EQ(rings_after({true}, {}), 67);
  EXPECT_EQ(rings_after({true, 7.0, 4h}, {}), 67) << "a value that is trusted for too long";
  EXPECT_EQ(rings_after({true}, AlertKind::sensor), 8 * 60 + 7);
  EXPECT_EQ(rings_after({true, 7.0}, {}), 24 * 60);
  EXPECT_EQ(rings_after({false, 2.0}, {}), 24 * 60);
}

TEST(Blindness, AShortRebootDoesNotRingForASlowProbe) {
  AlarmRig rig;
  rig.hold(9, 2h, {.gap = 30min});
  rig.send(9.1);
  rig.restart(2min);
  rig.pass(20min);
  EXPECT_EQ(rig.rings(), 0);
}

TEST(Outages, AnAnswerDoesNotCoverAPondThatIsStockedLater) {
  AlarmRig rig({.ponds = {"p1", "p2", "p3"}});
  rig.hold(9, 6min, {.ponds = {"p2", "p3"}});
  rig.pass(3min);
  rig.acknowledge();
  rig.stock();
  rig.pass(61min);
  EXPECT_TRUE(rig.siren);
}

}  // namespace
}  // namespace pondwatch::test
