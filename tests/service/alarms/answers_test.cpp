// What an acknowledgement or a shelving covers.
#include <random>

#include "tests/service/alarms/alarm_rig.hpp"

namespace pondwatch::test {
namespace {

using testing::HasSubstr;

TEST_P(EverySpecies, AnAcknowledgedAlarmRingsAgainWithEachFallByAThird) {
  rig_.hold(at(0.95), 2min);
  rig_.acknowledge();
  rig_.run(at(0.95), at(0.66), 10min);
  EXPECT_EQ(rig_.rings(), 0);
  EXPECT_FALSE(rig_.siren);
  rig_.hold(at(0.6), 1min);
  EXPECT_EQ(rig_.rings(), 1);
  EXPECT_TRUE(rig_.siren);
  EXPECT_THAT(rig_.told.back().text, HasSubstr("has fallen from"));
  rig_.acknowledge();
  rig_.hold(0.2, 1min);
  EXPECT_EQ(rig_.rings(), 1);
}

TEST(Answers, NearZeroAThirdIsNotEnough) {
  AlarmRig rig;
  rig.send(0.45);
  rig.acknowledge();
  rig.send(0.2);
  EXPECT_FALSE(rig.siren);
  rig.send(0.15);
  EXPECT_TRUE(rig.siren);
}

TEST_P(EverySpecies, AFouledProbesAlarmDoesNotCoverTheGoodProbesCrash) {
  const auto both = [&](double good, int minutes) {
    for (int i = 0; i < minutes; ++i, rig_.pass(1min)) {
      rig_.send(at(0.2) + 0.01 * i, "fouled");
      rig_.send(good - 0.01 * i, "good");
    }
  };
  both(at(2.5), 6);
  rig_.acknowledge();
  both(at(2.4), 6);
  EXPECT_EQ(rig_.rings(), 0);
  both(at(0.95), 1);
  EXPECT_EQ(rig_.rings(), 1);
  EXPECT_THAT(rig_.told.back().text, HasSubstr("\"good\""));
  rig_.acknowledge();
  both(at(0.5), 1);
  EXPECT_EQ(rig_.rings(), 1) << "the good probe is held to its own value";
}

TEST_P(EverySpecies, ASevereHandReadingEndsAnAnswer) {
  rig_.hold(at(0.8), 2min);
  rig_.acknowledge({{"shelve_min", 480}});
  rig_.by_hand(at(0.85));
  EXPECT_TRUE(rig_.siren);
}

TEST_P(EverySpecies, ASevereHandReadingOutlastsAProbeThatDisagrees) {
  rig_.hold(at(2.5), 2min);
  rig_.by_hand(at(0.85));
  rig_.hold(at(2.5), 50min);
  EXPECT_EQ(rig_.level(AlertKind::water), Level::severe);
  rig_.by_hand(at(2.5));
  rig_.hold(at(2.5), 8min);
  EXPECT_EQ(rig_.level(AlertKind::water), Level::none);
}

TEST_P(EverySpecies, SevereWaterThatIsNoBetterRingsAfterAnHour) {
  rig_.hold(at(0.4), 2min);
  rig_.acknowledge();
  rig_.run(at(0.4), at(0.7), 70min);
  EXPECT_EQ(rig_.rings(), 0) << "it is improving";
  rig_.restart();
  rig_.hold(at(0.7), 48min);
  EXPECT_EQ(rig_.rings(), 0);
  rig_.hold(at(0.7), 4min);
  EXPECT_EQ(rig_.rings(), 1);
  EXPECT_THAT(rig_.told.back().text, HasSubstr("no better"));
}

TEST(Answers, SevereWaterWhoseProbeHasDiedIsNoBetterEither) {
  AlarmRig rig;
  rig.hold(2, 5min);
  rig.acknowledge();
  rig.pass(12min);
  rig.acknowledge();
  rig.pass(45min);
  EXPECT_FALSE(rig.siren);
  rig.pass(5min);
  EXPECT_TRUE(rig.siren);
}

TEST_P(EverySpecies, AnAnswerSurvivesARestartAndARestoreWithItsExits) {
  rig_.hold(at(0.95), 3min);
  rig_.acknowledge();
  rig_.back_up();
  rig_.restart();
  rig_.hold(at(0.9), 5min);
  EXPECT_EQ(rig_.rings(), 0);
  rig_.hold(at(2.5), 10min);
  rig_.restore();
  EXPECT_EQ(rig_.open(AlertKind::water).value().acknowledged_by, "Ana");
  rig_.hold(0.8, 1min);
  EXPECT_EQ(rig_.rings(), 1);
}

TEST(Answers, AClockThatGoesBackDoesNotProlongOne) {
  for (const bool while_off : {true, false}) {
    AlarmRig rig;
    rig.hold(2, 3min);
    rig.acknowledge();
    while_off ? rig.restart(-5h) : void(rig.now.wall -= 5h);
    rig.hold(2, 2min);
    EXPECT_TRUE(rig.siren);
  }
}

TEST(Answers, ShelvingCoversOnlyWhatThePersonSaw) {
  AlarmRig rig;
  rig.send(3.5);
  rig.send(1.4);
  for (const Json& seen : {Json{{"level", "medium"}}, Json{{"level", "severe"}, {"value", 2.9}}}) {
    auto fields = seen;
    fields["shelve_min"] = 480;
    const auto receipt = rig.acknowledge(fields);
    EXPECT_EQ(receipt.verdict, Verdict::refused);
    EXPECT_THAT(receipt.message, HasSubstr("1.4"));
    EXPECT_TRUE(rig.siren);
  }
  rig.acknowledge({{"shelve_min", 480}, {"level", "severe"}, {"value", 1.8}});
  rig.hold(1.4, 70min);
  EXPECT_EQ(rig.rings(), 0);
  rig.send(1.15);
  EXPECT_TRUE(rig.siren) << "a third under what was seen";
}

TEST(Answers, ShelvingSaysSoKeepsTheFirstNameAndCanBeEnded) {
  AlarmRig rig;
  rig.send(2);
  rig.acknowledge();
  rig.acknowledge({{"by", "Bo"}, {"shelve_min", 120}});
  EXPECT_EQ(rig.alerts.back().acknowledged_by, "Ana");
  EXPECT_EQ(rig.alerts.back().shelved_by, "Bo");
  rig.acknowledge({{"shelve_min", 0}});
  EXPECT_FALSE(rig.alerts.back().answered());
  EXPECT_TRUE(rig.siren);
}

TEST(Answers, NoOrderOfReadingsAnswersAndRestartsLeavesAFallUnrung) {
  for (unsigned seed = 0; seed < 3; ++seed) {
    std::mt19937 random(seed);
    AlarmRig rig;
    std::optional<double> answered_for;
    for (int step = 0; step < 60; ++step, rig.pass(30s)) {
      const double oxygen = std::uniform_real_distribution(0.1, 2.9)(random);
      if (random() % 15 == 0) rig.restart();
      rig.send(oxygen);
      if (answered_for && *answered_for - oxygen >= std::max(0.3, *answered_for / 3)) answered_for.reset();
      ASSERT_EQ(rig.siren, !answered_for) << "seed " << seed << ", step " << step;
      if (answered_for || random() % 2 == 0) continue;
      rig.acknowledge(random() % 2 == 0 ? Json{{"shelve_min", 600}} : Json::object());
      answered_for = oxygen;
    }
  }
}

}  // namespace
}  // namespace pondwatch::test
