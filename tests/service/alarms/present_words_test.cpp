// No message gives an old value as the present one.
#include <gmock/gmock.h>

#include "tests/service/alarms/alarm_rig.hpp"

namespace pondwatch::test {
namespace {

TEST(PresentWords, AnAcknowledgementGivesTheValueThatItAnswers) {
  AlarmRig rig;
  rig.run(2.9, 1, 20min);
  rig.send(1);
  rig.acknowledge();
  EXPECT_THAT(rig.alerts.back().message, testing::HasSubstr("oxygen is 1 mg/L and falling"));
}

TEST(PresentWords, AnAnsweredWarningIsNotRepeatedWhenItComesTrue) {
  AlarmRig rig({.with_model = true});
  rig.run(6.8, 3.3, 40min);
  ASSERT_EQ(rig.level(AlertKind::forecast), Level::severe);
  rig.acknowledge();
  rig.alerts.clear();
  rig.hold(2.8, 1min);
  EXPECT_TRUE(rig.siren);
  for (const auto& alert : rig.alerts) {
    EXPECT_TRUE(alert.subject.kind == AlertKind::water || alert.event == AlertEvent::cleared) << alert.message;
  }
}

TEST(PresentWords, APondThatIsNotInTheConfigIsFollowedDownAndUp) {
  AlarmRig rig;
  const AlarmRig::Probe stray{.ponds = {"p9"}};
  rig.hold(2.8, 2min, stray);
  rig.hold(0.65, 12min, stray);
  EXPECT_THAT(rig.told.back().text, testing::HasSubstr("oxygen was 0.6"));
  rig.hold(8, 12min, stray);
  EXPECT_FALSE(rig.siren);
}

TEST(PresentWords, RemindersFollowAProbeThatSendsPercentages) {
  AlarmRig rig;
  rig.run(80, 13, 30min);
  rig.hold(13, 6min);
  EXPECT_THAT(rig.told.back().text, testing::HasSubstr("suggests 1"));
}

TEST(PresentWords, SeverePercentagesRingBesideAGoodProbe) {
  AlarmRig rig;
  for (const auto& [percentage, rings] : {std::pair(95.0, false), {60.0, false}, {25.0, true}}) {
    for (int i = 0; i < 5; ++i) {
      rig.send(percentage + i / 10.0, "other");
      rig.hold(7, 1min);
    }
    EXPECT_EQ(rig.siren, rings) << percentage;
  }
  EXPECT_THAT(rig.told.back().text, testing::HasSubstr("suggests 1.9"));
}

}  // namespace
}  // namespace pondwatch::test
