#include <gmock/gmock.h>

#include "tests/e2e/setup/site.hpp"

namespace pondwatch::test {
namespace {

TEST(CheckListen, ShowsWhatEachMessageIsReadAsAndLeavesNoTrace) {
  using testing::HasSubstr;
  BrokerSite site;
  site.create("north");
  site.append("pondwatch.toml",
              "[[sources]]\npond = 'p1'\ntopic = 'tele/a/SENSOR'\nformat = 'tasmota'\nph = {from = '/EZO-9/pH'}\n"
              "[[sources]]\npond = 'p1'\ntopic = 'tele/mistyped/SENSOR'\nformat = 'tasmota'\n");
  site.append("mosquitto/mosquitto.conf", "log_type all\n");
  site.start();
  const Process listening(pondwatch_command({"check", "--listen", "--seconds", "600", "--config", site.config()}));
  ASSERT_TRUE(listening.wait_for_output("Listening on"));

  ASSERT_TRUE(site.publish("sensor", "tele/a/SENSOR",
                           R"({"EZO-1":{"DisolvedOxygen":4.11},"EZO-2":{"Temperature":30},"EZO-3":{"pH":8.1}})"));
  ASSERT_TRUE(site.publish("sensor", "tele/b/SENSOR", R"({"EZO":{"pH":7.5}})"));
  ASSERT_TRUE(site.publish("sensor", "pondwatch/north/p1/telemetry", R"({"sensor":"s","ph":15,"do_mg_l":5})"));
  ASSERT_TRUE(listening.wait_for_output("do_mg_l 5, ph fails (impossible value 15)"));
  EXPECT_EQ(listening.stop(), 0);

  for (const auto* expected :
       {"pond p1, sensor a, measured now: temperature_c 30, do_mg_l 2.74", "note: the salinity is unknown",
        "not read: /EZO-3/pH", R"(belongs to no pond; with format = "tasmota" it gives ph 7.5)",
        "gives temperature_c, do_mg_l.", R"(nothing is named "/EZO-9/pH")", "has sent nothing",
        "belong to no pond: tele/b/SENSOR"}) {
    EXPECT_THAT(listening.out(), HasSubstr(expected));
  }
  EXPECT_FALSE(std::filesystem::exists(site.folder / "data"));
  EXPECT_THAT(site.broker->err(), HasSubstr("Sending PUBLISH to pondwatch"));
  EXPECT_THAT(site.broker->err(),
              testing::Not(testing::AnyOf(HasSubstr("PUBLISH from pondwatch"), HasSubstr("pondwatch-north-daemon"))));
}

}  // namespace
}  // namespace pondwatch::test
