// What operators are told about devices that need attention.
#include "tests/service/alarms/alarm_rig.hpp"

namespace pondwatch::test {
namespace {

AlarmRig::Setup farm_with_source(std::string pond_keys, std::string_view format, std::string_view topic,
                                 std::string_view keys = "") {
  return {
      .pond_keys = std::move(pond_keys),
      .more_tables = fmt::format("[[sources]]\npond = 'p1'\nformat = '{}'\ntopic = '{}'\n{}\n", format, topic, keys)};
}

// The message of the open alert whose cause starts like this; empty without one.
std::string said_about(const AlarmRig& rig, std::string_view cause) {
  for (const auto& alert : rig.state().alerts) {
    if (alert.subject.cause.starts_with(cause)) return alert.message;
  }
  return "";
}

TEST(DeviceAlerts, AnUncompensatedCircuitInWarmSeaWaterRings) {
  AlarmRig rig(farm_with_source("salinity_ppt = 30", "tasmota", "tele/a/SENSOR"));
  rig.publish_on("tele/a/SENSOR",
                 R"({"EZO-1":{"DisolvedOxygen":4.11},"EZO-2":{"Temperature":30},"EZO-3":{"Oxygen":21}})");
  EXPECT_EQ(rig.level(AlertKind::water), Level::severe);
  EXPECT_EQ(said_about(rig, "note:"), "");
}

TEST(DeviceAlerts, AGuessedSalinityIsShownUntilOneIsMeasured) {
  AlarmRig rig(farm_with_source("", "json", "buoy"));
  rig.publish_on("buoy", R"({"temp":30,"do_pct":95})");
  EXPECT_THAT(said_about(rig, "note:salinity_guessed"), testing::HasSubstr("worked out for 40"));
  rig.restart();
  rig.pass(3min);
  EXPECT_NE(said_about(rig, "note:salinity_guessed"), "");
  rig.publish("p1", "telemetry", {{"sensor", "hand"}, {"salinity_ppt", 5}});
  rig.publish_on("buoy", R"({"temp":30,"do_pct":95})");
  EXPECT_EQ(said_about(rig, "note:"), "");
  EXPECT_NEAR(rig.state().values[Quantity::oxygen].value(), 6.99, 0.01);
  EXPECT_THAT(rig.told, testing::IsEmpty());
}

TEST(DeviceAlerts, ASalinityProbeThatIsInAirOrSilentGivesWayToTheConfig) {
  AlarmRig rig(farm_with_source("salinity_ppt = 32", "json", "buoy"));
  const auto saturated_mg_l = [&] {
    rig.pass(1min);
    rig.publish_on("buoy", R"({"temp":30,"do_pct":100})");
    return rig.state().values[Quantity::oxygen].value();
  };
  rig.publish("p1", "telemetry", {{"sensor", "ec"}, {"salinity_ppt", 0}});
  EXPECT_NEAR(saturated_mg_l(), 6.34, 0.01);
  EXPECT_THAT(said_about(rig, "note:salinity_doubted"), testing::HasSubstr("under water"));
  rig.publish("p1", "telemetry", {{"sensor", "ec"}, {"salinity_ppt", 25}});
  EXPECT_NEAR(saturated_mg_l(), 6.59, 0.01);
  EXPECT_EQ(said_about(rig, "note:"), "");
  rig.pass(35min);
  EXPECT_NEAR(saturated_mg_l(), 6.34, 0.01);
}

TEST(DeviceAlerts, AProbeThatAsksForServiceStillRaisesAlarms) {
  AlarmRig rig;
  rig.publish("p1", "telemetry",
              {{"sensor", "rdo"}, {"do_mg_l", 2.1}, {"notes", {"needs_service", "from_the_future"}}});
  EXPECT_EQ(rig.level(AlertKind::water), Level::severe);
  EXPECT_THAT(said_about(rig, "note:needs_service"), testing::HasSubstr("\"rdo\" asks for service"));
  rig.pass(80min);
  EXPECT_EQ(said_about(rig, "note:"), "");
}

TEST(SourceAlerts, AMistypedNameIsReportedWithThoseThatCame) {
  AlarmRig rig(farm_with_source("", "json", "buoy", "do_mg_l = {from = '/oxygn', unit = 'mg/L'}"));
  rig.publish_on("buoy", R"({"temp":28,"oxygen":5.5,"rssi":-70})");
  EXPECT_THAT(said_about(rig, "note:source"),
              testing::AllOf(testing::HasSubstr("nothing is named \"/oxygn\""), testing::HasSubstr("/oxygen, /rssi")));
  rig.publish_on("buoy", R"({"oxygn":5.5})");
  rig.publish_on("buoy", R"({"temp":28})");
  EXPECT_EQ(said_about(rig, "note:source"), "");
}

TEST(SourceAlerts, AMessageWithNothingKnownIsReportedWithItsNames) {
  AlarmRig rig(farm_with_source("", "json", "buoy"));
  rig.publish_on("buoy", R"({"field1":5.5,"field2":28})");
  EXPECT_THAT(said_about(rig, "blind"), testing::HasSubstr("it sends /field1, /field2"));
}

TEST(SourceAlerts, ANameThatSoundsLikeAMissingQuantityIsReportedAtOnce) {
  AlarmRig rig(farm_with_source("", "esphome", "node/sensor/+/state"));
  rig.publish_on("node/sensor/uptime/state", "900");
  rig.publish_on("node/sensor/water_ph/state", "7.9");
  EXPECT_THAT(rig.alerts, testing::IsEmpty());
  rig.publish_on("node/sensor/tilapia_tank_oxygen/state", "5.5");
  EXPECT_THAT(said_about(rig, "note:source"),
              testing::AllOf(testing::HasSubstr("gives no oxygen"), testing::HasSubstr("uptime, tilapia_tank_oxygen")));
}

TEST(SourceAlerts, AHeaterIsIgnoredUnlessNothingElseEverComes) {
  for (const bool with_probe : {true, false}) {
    AlarmRig rig(farm_with_source("", "json", "reef-pi/+"));
    for (int minute = 0; minute < 14; ++minute, rig.pass(1min)) {
      rig.publish_on("reef-pi/tank_temp_heater", "0.000000");
      if (with_probe && minute > 2) rig.publish_on("reef-pi/do_reading", fmt::format("6.{}", minute % 9));
    }
    EXPECT_EQ(rig.alerts.empty(), with_probe);
    EXPECT_EQ(said_about(rig, "note:source").find("tank_temp_heater") == std::string::npos, with_probe);
  }
}

TEST(SourceAlerts, ARetainedMessageOfADeadDeviceDoesNotCountAsHeard) {
  AlarmRig rig(farm_with_source("", "json", "buoy"));
  rig.find_retained("buoy", R"({"temp":28,"do":6.5})");
  rig.pass(35min);
  EXPECT_THAT(said_about(rig, "note:source"), testing::HasSubstr("has sent nothing"));
}

TEST(SourceAlerts, AMistypedTopicIsReportedWithThoseThatCame) {
  AlarmRig rig(farm_with_source("", "tasmota", "tele/tnak/SENSOR"));
  rig.publish_on("tele/tank/SENSOR", R"({"EZO":{"pH":7.9}})");
  rig.pass(28min);
  EXPECT_EQ(said_about(rig, "note:source"), "");
  rig.pass(3h);
  EXPECT_THAT(said_about(rig, "note:source"),
              testing::AllOf(testing::HasSubstr("has sent nothing"), testing::HasSubstr("tele/tank/SENSOR")));
  rig.restart();
  rig.publish_on("tele/tnak/SENSOR", R"({"EZO":{"pH":7.9}})");
  EXPECT_EQ(said_about(rig, "note:source"), "");
}

}  // namespace
}  // namespace pondwatch::test
