// The shapes that devices' messages come in, and what in them is not the water.
#include "proto/devices/look_alikes.hpp"
#include "tests/proto/messages/sources_fixture.hpp"

namespace pondwatch::test {
namespace {

class DeviceShapes : public Sources {
 protected:
  // Such as "buoy 06:20 2.2".
  [[nodiscard]] std::vector<std::string> oxygen_series(std::string_view payload) const {
    std::vector<std::string> series;
    for (const auto& [pond, reading] : hear(payload).readings) {
      series.push_back(fmt::format("{} {} {}", reading.sensor,
                                   reading.time ? Zone().format(*reading.time, "%R") : "now",
                                   reading.values[Quantity::oxygen].value_or(-1)));
    }
    return series;
  }
};

TEST_F(DeviceShapes, RecordsWithTimesAreOneSensorsSeries) {
  configure("json", "buoy");
  for (const auto* batch : {
           R"([{"time":"2026-05-04T06:20:00Z","do":2.2},{"time":"2026-05-04T06:30:00Z","do":6.8}])",
           R"([{"Timestamp":1777876200,"DO":6.8},{"Timestamp":1777875600,"DO":2.2}])",
           R"([{"ts":1777875600000,"values":{"do":2.2}},{"ts":1777876200000,"values":{"do":6.8}}])",
           R"({"Buoy A":[{"ts":1777875600000,"values":{"do":2.2}},{"ts":1777876200000,"values":{"do":6.8}}]})",
           R"({"do":[{"ts":1777876200000,"value":"6.8"},{"ts":1777875600000,"value":"2.2"}]})",
           R"({"time":1777876250,"log":[{"t":1777875600,"id":901,"o2":2.2},{"t":1777876200,"id":902,"o2":6.8}]})",
           R"([{"id":7,"time":1777875600,"do":2.2},{"id":8,"time":1777876200,"do":6.8}])",
           R"({"time":[1777875600,1777876200],"do":[2.2,6.8]})",
       }) {
    EXPECT_THAT(oxygen_series(batch), testing::ElementsAre("buoy 06:20 2.2", "buoy 06:30 6.8")) << batch;
  }
  EXPECT_THAT(oxygen_series(R"({"ts":1777875600000,"values":{"do":2.2}})"), testing::ElementsAre("buoy 06:20 2.2"));
  EXPECT_THAT(hear(R"({"forecast":[{"time":1777875600,"temp":39}]})").readings, testing::IsEmpty());

  configure("json", "buoy", "time = '/when/utc'\ndo_mg_l = {from = '/x', unit = 'mg/L'}");
  EXPECT_THAT(oxygen_series(R"({"rows":[{"when":{"utc":1777875600},"x":2.2},{"when":{"utc":1777876200},"x":6.8}]})"),
              testing::ElementsAre("buoy 06:20 2.2", "buoy 06:30 6.8"));
}

TEST_F(DeviceShapes, OfRecordsWithUselessTimesTheNewestIsTheWaterNow) {
  configure("json", "buoy");
  for (const auto* batch : {R"([{"ts":900,"do":6.8},{"ts":1500,"do":2.2}])",
                            R"([{"time":"4/5/2026 10:00","do":2.2},{"time":"4/5/2026 9:55","do":6.8}])",
                            R"([{"time":"30/04/2026 23:55","do":6.8},{"time":"01/05/2026 00:00","do":2.2}])",
                            R"([{"time":"12:55 PM","do":6.8},{"time":"1:00 PM","do":2.2}])",
                            R"([{"time":"2026-05-04 08:30","do":2.2},{"time":"2026-05-04 08:20","do":6.8}])"}) {
    EXPECT_THAT(oxygen_series(batch), testing::ElementsAre("buoy now 2.2")) << batch;
  }
}

TEST_F(DeviceShapes, AListOfSeveralProbesLosesNone) {
  configure("json", "buoy");
  EXPECT_THAT(oxygen_series(R"([{"do":2.2},{"do":6.8}])"),
              testing::ElementsAre("buoy/0/do now 2.2", "buoy/1/do now 6.8"));
  EXPECT_THAT(oxygen_series(R"([{"ts":1777876200,"do":6.8},{"ts":1777876200,"do":2.2}])"),
              testing::ElementsAre("buoy/do 06:30 6.8", "buoy/do/2 06:30 2.2"));
  EXPECT_THAT(oxygen_series(R"([{"id":"deep","ts":1777875600,"do":2.2},{"id":"top","ts":1777876200,"do":6.8}])"),
              testing::ElementsAre("buoy/do/deep 06:20 2.2", "buoy/do/top 06:30 6.8"));
}

TEST_F(DeviceShapes, ProbesAreToldApartByEveryKeyThatNamesOne) {
  configure("json", "buoy");
  for (const auto* batch :
       {R"([{"device":"a","channel":1,"ts":1777875600,"do":2.2},{"device":"a","channel":2,"ts":1777876200,"do":6.8}])",
        R"([{"location":"deep","ts":1777875600,"do":2.2},{"location":"top","ts":1777876200,"do":6.8}])",
        R"([{"id":1001,"ts":1777876198,"do":2.2},{"id":1002,"ts":1777876200,"do":6.8}])",
        R"([{"id":1,"ts":1777875600,"do":2.2},{"id":2,"ts":1777876200,"do":6.8}])"}) {
    const auto heard = hear(batch).readings;
    ASSERT_EQ(heard.size(), 2U) << batch;
    EXPECT_NE(heard[0].reading.sensor, heard[1].reading.sensor) << batch;
  }
}

TEST_F(DeviceShapes, AnUndatedListBesideALiveValueIsNoProbe) {
  configure("json", "buoy");
  for (const auto* message :
       {R"({"do":6.8,"events":[{"ts":5123,"do":2.9}]})", R"({"do":6.8,"alarms":[{"ts":1777876200,"do":2.2}]})"}) {
    EXPECT_THAT(oxygen_series(message), testing::ElementsAre("buoy now 6.8")) << message;
  }
}

TEST_F(DeviceShapes, OxygenIsReportedWhereverItsNameSaysThatItStands) {
  for (const auto* name : {"outdoor_pond_oxygen", "/state/reported/oxygen", "/do1_mg_l"}) {
    EXPECT_EQ(sources::resembled_quantity(name), Quantity::oxygen) << name;
  }
  for (const auto* name : {"outdoor_temperature", "oxygen_status", "/do1"})
    EXPECT_EQ(sources::resembled_quantity(name), std::nullopt) << name;
}

TEST_F(DeviceShapes, TasmotaIsReadAtAnyDepth) {
  constexpr std::string_view pool =
      R"({"NeoPool":{"Module":{"pH":1},"Temperature":26.5,"pH":{"Data":7.6,"Min":7.0,"Tank":1}},)"
      R"("ZbReceived":{"0x1F":{"Temperature":77}},"Analog":[3,81],"TempUnit":"C"})";
  configure("tasmota", "tele/pool/SENSOR");
  EXPECT_EQ(only_reading(pool).values, (Values{{26.5, std::nullopt, 7.6}}));
  configure("tasmota", "tele/pool/SENSOR", "ph = {from = '/NeoPool/pH/Data'}");
  EXPECT_EQ(only_reading(pool).values[Quantity::ph], 7.6);
  configure("tasmota", "tele/pool/SENSOR",
            "ph = {from = '/Analog/1', scale = 0.1}\ntemperature_c = {from = '/ZbReceived/0x1F/Temperature'}");
  EXPECT_EQ(only_reading(R"({"ZbReceived":{"0x1F":{"Temperature":77}},"Analog":[3,80],"TempUnit":"F"})").values,
            (Values{{25, std::nullopt, 8}}));
}

TEST_F(DeviceShapes, AirIsNotWater) {
  configure("tasmota", "tele/shed/SENSOR");
  for (const auto* air : {R"({"EZO":{"Oxygen":20.9}})", R"({"LOX":{"O2":20.7,"Temperature":31}})",
                          R"({"EZO-2":{"Temperature":38.5,"Humidity":60,"DewPoint":29.3}})"}) {
    EXPECT_THAT(hear(air).readings, testing::IsEmpty()) << air;
  }
  configure("json", "shed");
  EXPECT_EQ(only_reading(R"({"temperature":38.5,"humidity":60,"ph":8})").values[Quantity::temperature], std::nullopt);
  for (const auto* both :
       {R"({"temperature":38.5,"humidity":60,"waterTemp":27})", R"({"air_temp":38.5,"humidity":60,"temperature":27})",
        R"({"temperature":27,"roof":{"temperature":38.5,"humidity":60}})"}) {
    EXPECT_EQ(only_reading(both).values, Values{{27}}) << both;
  }
  configure("senml", "shed");
  EXPECT_THAT(hear(R"([{"bn":"x:","n":"temp","v":38.5},{"n":"h","u":"%RH","v":60}])").readings, testing::IsEmpty());
  configure("zigbee2mqtt", "zigbee2mqtt/shed", "temperature_c = {from = '/temperature'}");
  EXPECT_EQ(only_reading(R"({"temperature":27,"humidity":60})").values, Values{{27}});
}

TEST_F(DeviceShapes, ChirpStack4WritesEveryNumberWithDecimals) {
  constexpr std::string_view messages =
      R"({"messages":[{"measurementId":4106.0,"measurementValue":7.7},[{"measurementId":2.0,"measurementValue":5.0}]]})";
  configure("chirpstack", "application/1/device/a/event/up", "do_mg_l = {from = '/messages/2', unit = 'mg/L'}");
  for (const auto& object : {std::string(messages), fmt::format(R"({{"data":{}}})", messages)}) {
    EXPECT_EQ(only_reading(R"({"deviceInfo":{"deviceName":"a"},"object":)" + object + "}").values,
              (Values{{std::nullopt, 5, 7.7}}));
  }
}

TEST_F(DeviceShapes, ChirpStack3IsReadOrToldTheRealCause) {
  configure("chirpstack", "application/1/device/+/#");
  for (const auto* topic : {"application/1/device/a/event/up", "application/1/device/a/rx"}) {
    topic_ = topic;
    for (const std::string decoded : {R"("objectJSON":"{\"PH\":7.7}")", R"("object":{"PH":7.7})"}) {
      EXPECT_EQ(
          only_reading(R"({"deviceName":"east","devEUI":"AA==","publishedAt":"2026-05-04T06:30:00Z",)" + decoded + "}"),
          (Reading{uplink_time, "east", {}, {}, {{std::nullopt, std::nullopt, 7.7}}}));
    }
  }
  EXPECT_THAT(refusal_of(R"({"devEUI":"AA==","data":"AQ==","objectJSON":""})"),
              testing::HasSubstr("give the device a"));
  EXPECT_THAT(refusal_of(R"({"devEUI":"AA==","data":"AQ==","objectJSON":"{7"})"), testing::HasSubstr("objectJSON"));
  EXPECT_THAT(refusal_of("\x08\x01\x12\x04pond"), testing::HasSubstr("Protobuf"));
}

TEST_F(DeviceShapes, SenmlMayUseSecondaryUnitsButNoUnknownFeature) {
  configure("senml", "buoy");
  EXPECT_EQ(oxygen_from(R"([{"bver":26,"n":"do","u":"mg/l","v":4.5}])"), 4.5);
  EXPECT_EQ(oxygen_from(R"([{"bver":26,"n":"do","u":"ug/l","v":4500}])"), 4.5);
  for (const int version : {11, 42, 58}) {
    EXPECT_THAT(refusal_of(fmt::format(R"([{{"bver":{},"n":"do","v":4.5}}])", version)), testing::HasSubstr("version"));
  }
}

TEST_F(DeviceShapes, WhateverElseAWildcardMatchesIsIgnored) {
  configure("json", "reef-pi/+");
  topic_ = "reef-pi/equipment_heater_state";
  EXPECT_TRUE(is_ignored("1.000000"));
  EXPECT_TRUE(is_ignored("ON"));
  topic_ = "reef-pi/tank_temp_reading";
  EXPECT_EQ(only_reading("26.500000").values, Values{{26.5}});
  configure("json", "reef-pi/+", "temperature_c = {from = 'sump_reading'}");
  topic_ = "reef-pi/sump_reading";
  EXPECT_EQ(only_reading("26.500000").values, Values{{26.5}});

  configure("tasmota", "tele/+/SENSOR");
  topic_ = "tele/plug/SENSOR";
  EXPECT_TRUE(is_ignored(R"({"ENERGY":{"Power":750}})"));
  configure("zigbee2mqtt", "zigbee2mqtt/+");
  topic_ = "zigbee2mqtt/lamp";
  EXPECT_TRUE(is_ignored(R"({"state":"ON"})"));
}

TEST(LookAlikes, AreNamesWithAQuantityAndNothingThatSpeaksAgainstIt) {
  EXPECT_EQ(sources::resembled_quantity("tilapia_tank_oxygen"), Quantity::oxygen);
  EXPECT_EQ(sources::resembled_quantity("/nursery/ODO"), Quantity::oxygen);
  EXPECT_EQ(sources::resembled_quantity("sump_pH"), Quantity::ph);
  EXPECT_EQ(sources::resembled_quantity("sumpDoTemp"), Quantity::temperature);
  for (const auto* other : {"air_temp", "oxygen_pump_state", "ph_voltage", "uptime", "door", "phase"}) {
    EXPECT_EQ(sources::resembled_quantity(other), std::nullopt) << other;
  }
}

}  // namespace
}  // namespace pondwatch::test
