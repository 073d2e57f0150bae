#include <gmock/gmock.h>

#include "tests/fuzz/message_properties.hpp"
#include "tests/proto/messages/sources_fixture.hpp"
#include "tests/support/mutate.hpp"
#include "tests/support/support.hpp"

namespace pondwatch::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr auto no_value = std::nullopt;

constexpr std::string_view tasmota_message =
    R"({"Time":"2026-05-04T08:30:00","DS18B20-1":{"Id":"0A1B","Temperature":24.5},"EZO-1":{"DisolvedOxygen":7.25},)"
    R"("EZO-2":{"pH":7.90},"EZO-3":{"EC":512.000},"ESP32":{"Temperature":48.2},"TempUnit":"C"})";
constexpr std::string_view chirpstack_message =
    R"({"time":"2026-05-04T06:30:00.000456789+00:00","deviceInfo":{"deviceName":"pond3"},"fPort":2,"object":{"BatV":3.6,)"
    R"("temp_DS18B20":"24.50","dissolved_oxygen":7.25,"do_temp":24.6,"PH":7.9,"PH_Temp":24.4,"turbidity":null}})";
constexpr std::string_view ttn_message =
    R"({"end_device_ids":{"device_id":"pond4"},"received_at":"2026-05-04T06:30:00Z","uplink_message":{"decoded_payload":{"valid":true,)"
    R"("messages":[{"battery":96},{"measurementId":4097,"measurementValue":35},{"measurementId":"4106","measurementValue":7.9},)"
    R"([{"measurementId":1,"measurementValue":7.25}]]}}})";
constexpr std::string_view senml_message =
    R"([{"bn":"tank5:","bt":1777876200,"n":"temp","u":"Cel","v":24.5},{"n":"ph","u":"pH","bv":7,"v":0.5,"t":-30}])";
constexpr std::string_view zigbee_message =
    R"({"temperature":24.5,"ph":7.9,"ph_max":9,"ec":512,"salinity":250,"battery":90})";

std::string with_text(std::string_view text, std::string_view old_part, std::string_view new_part) {
  return std::string(text).replace(text.find(old_part), old_part.size(), new_part);
}

TEST_F(Sources, SaturationInASeaCucumberPondIsConvertedForSeaWater) {
  farm_keys_ = "";
  species_ = "sea_cucumber";
  configure("json", "logger/1");
  EXPECT_NEAR(oxygen_from(R"({"temp":20,"do_saturation":100})"), 7.40, 0.01);
}

TEST_F(Sources, ADeviceNeverPassesForAPerson) {
  configure("tasmota", "tele/handling-tank/SENSOR");
  EXPECT_EQ(only_reading(tasmota_message).sensor, "device:handling-tank");
  EXPECT_FALSE(try_configure("tasmota", "tele/tank1/SENSOR", "sensor = 'handling'"));
}

TEST_F(Sources, TasmotaGivesItsWaterProbesAndNotItsLocalClock) {
  configure("tasmota", "tele/tank1/SENSOR");
  EXPECT_NEAR(oxygen_from(tasmota_message), 6.65, 0.005);
  configure("tasmota", "tele/tank1/SENSOR", "compensated = true");
  EXPECT_EQ(only_reading(tasmota_message), (Reading{.sensor = "tank1", .values = {{24.5, 7.25, 7.9}}}));
  EXPECT_EQ(only_reading(R"({"DS18B20":{"Temperature":41},"TempUnit":"F"})").values[Quantity::temperature], 5.0);
  EXPECT_THAT(fault_from(R"({"DS18B20":{"Temperature":185},"TempUnit":"F"})"), HasSubstr("impossible value 85"));
  EXPECT_THAT(fault_from(R"({"DS18B20":{"Temperature":null}})"), HasSubstr("not a number"));
}

TEST_F(Sources, TasmotaThermometersAreKnownByIdWhateverTheirNumber) {
  constexpr std::string_view two =
      R"({"DS18B20_1":{"Id":"BB","Temperature":20},"DS18B20_2":{"Id":"AA","Temperature":30},"EZO":{"pH":7}})";
  configure("tasmota", "tele/tank1/SENSOR");
  const auto readings = hear(two).readings;
  ASSERT_EQ(readings.size(), 3U);
  EXPECT_EQ(readings[1].reading, (Reading{.sensor = "tank1/AA", .values = {{30}}}));
  configure("tasmota", "tele/tank1/SENSOR",
            "sensor = 'left'\nignore = ['ph']\ntemperature_c = {from = '/BB/Temperature'}");
  EXPECT_EQ(only_reading(two), (Reading{.sensor = "left", .values = {{20}}}));
}

TEST_F(Sources, ADevicesClockCountsOnlyIfItCanBeRight) {
  configure("tasmota", "tele/tank1/SENSOR");
  const auto at = [](std::string_view time) { return with_text(tasmota_message, "2026-05-04T08:30:00", time); };
  EXPECT_EQ(only_reading(at("2026-05-04T08:30:00+02:00")).time, uplink_time);
  EXPECT_EQ(hear(at("2026-05-04T08:30:00+02:00"), true).readings.size(), 1U);
  for (const auto* wrong : {"1970-01-01T00:03:00+00:00", "2026-05-11T06:30:00Z", "2026-05-04T08:30:00"}) {
    EXPECT_EQ(only_reading(at(wrong)).time, std::nullopt) << wrong;
    EXPECT_THAT(hear(at(wrong), true).readings, IsEmpty()) << "a retained message of unknown age is not a reading";
  }
}

TEST_F(Sources, EsphomeIsReadByTheSensorsName) {
  configure("esphome", "nursery-2/#");
  topic_ = "nursery-2/sensor/nursery_2_water_ph/state";
  EXPECT_EQ(only_reading("7.90"),
            (Reading{.sensor = "nursery-2/nursery_2_water_ph", .values = {{no_value, no_value, 7.9}}}));
  EXPECT_TRUE(is_ignored("7.90", true));
  for (const auto* failed : {"nan", "None", "", "-1"}) EXPECT_EQ(only_reading(failed).faults.size(), 1U) << failed;
  for (const auto* other :
       {"nursery-2/status", "nursery-2/sensor/air_temperature/state", "nursery-2/switch/oxygen/state"}) {
    topic_ = other;
    EXPECT_TRUE(is_ignored("1")) << other;
  }
  configure("esphome", "node/sensor/probe_a/state");
  EXPECT_THAT(refusal_of("77"), HasSubstr("no known quantity"));
  configure("esphome", "node/sensor/probe_a/state", "temperature_c = {from = 'probe_a', unit = '°F'}");
  EXPECT_EQ(only_reading("77").values, Values{{25}});
}

TEST_F(Sources, ChirpStackPrefersTheRealThermometer) {
  configure("chirpstack", "application/7/device/0011/event/up");
  EXPECT_EQ(only_reading(chirpstack_message), (Reading{uplink_time, "pond3", {}, {}, {{24.5, 7.25, 7.9}}}));
  EXPECT_EQ(only_reading(with_text(chirpstack_message, "24.50", "327.60")),
            (Reading{uplink_time, "pond3", {}, {}, {{24.4, 7.25, 7.9}}}));
  EXPECT_THAT(refusal_of(R"({"data":"AAEC"})"), HasSubstr("payload decoder"));
}

TEST_F(Sources, AHealthyDevicesRoutineUplinksAreNotRefusals) {
  configure("chirpstack", "application/7/device/0011/event/up");
  for (const std::string rest : {R"("fPort":0)", R"("object":{"SENSOR_MODEL":"WQS-LB"})",
                                 R"("object":{"DATALOG":"[7.9]"})", R"("object":{"messages":[{"battery":96}]})"}) {
    EXPECT_EQ(hear(R"({"deviceInfo":{"deviceName":"pond3"},)" + rest + "}"), SourceOutcome{}) << rest;
  }
  EXPECT_THAT(refusal_of(R"({"object":{"field1":7.9}})"), HasSubstr("no known quantity"));
}

TEST_F(Sources, TtnSelectsSeeedsMeasurementsById) {
  configure("ttn", "v3/farm@ttn/devices/pond4/up");
  EXPECT_EQ(only_reading(ttn_message), (Reading{uplink_time, "pond4", {}, {}, {{no_value, no_value, 7.9}}}));
  EXPECT_THAT(refusal_of(with_text(ttn_message, "true", "false")), HasSubstr("invalid"));
  configure("ttn", "v3/farm/devices/pond4/up", "do_mg_l = {from = '/messages/1', unit = 'mg/L'}");
  EXPECT_EQ(oxygen_from(ttn_message), 7.25);
}

TEST_F(Sources, SenmlAppliesItsBaseFields) {
  configure("senml", "tank5");
  const auto readings = hear(senml_message).readings;
  ASSERT_EQ(readings.size(), 2U);
  EXPECT_EQ(readings[0].reading, (Reading{uplink_time - 30s, "tank5", {}, {}, {{no_value, no_value, 7.5}}}));
  EXPECT_EQ(readings[1].reading, (Reading{uplink_time, "tank5", {}, {}, {{24.5}}}));

  constexpr std::string_view relative = R"([{"bn":"urn:dev:ow:10e2:temp","bu":"K","v":298.15,"t":-60}])";
  EXPECT_EQ(only_reading(relative), (Reading{uplink_time, "tank5", {}, {}, {{25}}}));
  EXPECT_THAT(hear(relative, true).readings, IsEmpty());
  EXPECT_EQ(oxygen_from(R"([{"bt":9000,"n":"do","v":6},{"n":"do","t":60,"v":2}])"), 2)
      << "the newest of an unset clock's";
  EXPECT_THAT(fault_from(R"([{"n":"temp","u":"C","v":24}])"), HasSubstr("Cel"));
  EXPECT_THAT(refusal_of(R"([{"n":"ph","v":7,"new_":1}])"), HasSubstr("must be understood"));
  EXPECT_THAT(refusal_of(R"([{"n":5,"v":7}])"), HasSubstr("wrong type"));
}

TEST_F(Sources, ZigbeeSalinityIsInPpmAndItsCachedStateKeepsItsTime) {
  configure("zigbee2mqtt", "zigbee2mqtt/tank6");
  EXPECT_EQ(only_reading(zigbee_message), (Reading{.sensor = "tank6", .values = {{24.5, no_value, 7.9, 0.25}}}));
  EXPECT_EQ(only_reading(R"({"ph":7,"last_seen":1777876200000})").time, uplink_time);
}

TEST_F(Sources, APointerMappingTakesUnitsScaleAndTime) {
  configure("json", "logger",
            "time = '/at'\ntemperature_c = {from = '/ch/1/a~1b', unit = 'F', scale = 0.1}\ndo_mg_l = {from = '/x', "
            "unit = 'ug/L'}");
  EXPECT_EQ(only_reading(R"({"at":1777876200,"ch":[0,{"a/b":770}],"x":"6500","pH":8})"),
            (Reading{uplink_time, "logger", {}, {}, {{25, 6.5, 8}}}));
  configure("json", "tank/ph");
  EXPECT_EQ(only_reading("7.5\n").values[Quantity::ph], 7.5);
}

TEST_F(Sources, SaturationIsConvertedWithTemperatureSalinityAndAltitude) {
  configure("json", "logger");
  EXPECT_NEAR(oxygen_from(R"({"temp":20,"do_pct":50})"), 9.092 / 2, 0.005);
  EXPECT_NEAR(oxygen_from(R"({"temp":30,"salinity":35,"oxygen":{"value":100,"unit":"%"}})"), 6.237, 0.005);
  pond_temperature_c_ = 30;
  EXPECT_NEAR(oxygen_from(R"({"temp":85,"oxygen_saturation":20})"), 7.559 / 5, 0.005);
  EXPECT_EQ(oxygen_from(R"({"do_percent":80,"do_mg_l":6})"), 6);
  farm_keys_ = "salinity_ppt = 35\naltitude_m = 1000";
  configure("senml", "logger");
  EXPECT_NEAR(oxygen_from(R"([{"n":"do","u":"/","v":1}])"), 6.237 * 0.887, 0.01);  // Air pressure at 1,000 m is 88.7%.
}

TEST_F(Sources, InDoubtTheLowerOxygenCounts) {
  constexpr double saturated_at_35_ppt = 6.237;
  farm_keys_ = "salinity_ppt = 35";
  configure("json", "logger");
  salinity_.note("ec", 28, -2h);
  EXPECT_NEAR(oxygen_from(R"({"temp":30,"do_pct":100})"), saturated_at_35_ppt, 0.005);
  EXPECT_NEAR(oxygen_from(R"({"temp":30,"do_pct":100,"do_mg_l":7.56})"), saturated_at_35_ppt, 0.005);
  EXPECT_EQ(oxygen_from(R"({"temp":30,"do_pct":100,"do_mg_l":6})"), 6);
  EXPECT_EQ(oxygen_from(R"({"temp":30,"do_mg_l":7.56})"), 7.56);
  EXPECT_EQ(oxygen_from(R"({"temp":30,"do_mg_l":-0.05})"), 0);
  EXPECT_THAT(fault_from(R"({"temp":30,"do_mg_l":-1})"), HasSubstr("impossible"));

  farm_keys_ = "salinity_ppt = 5";
  configure("json", "logger");
  salinity_.note("ec", 35, -2h);
  EXPECT_NEAR(oxygen_from(R"({"temp":30,"do_pct":100})"), saturated_at_35_ppt, 0.005);
  salinity_.note("ec", 3, 0ms);
  EXPECT_NEAR(oxygen_from(R"({"temp":30,"do_pct":100})"), 7.436, 0.005);
}

TEST_F(Sources, APercentageNeverPassesAsMgPerLitre) {
  configure("json", "logger");
  EXPECT_THAT(fault_from(R"({"do_sat":12})"), HasSubstr("without a temperature"));
  EXPECT_THAT(fault_from(R"({"oxygen":12,"unit":"%"})"), HasSubstr("without a temperature"));
  EXPECT_THAT(fault_from(R"({"dissolved_oxygen":30})"), HasSubstr("may be % saturation"));
  EXPECT_THAT(fault_from(R"({"oxygen":{"value":12,"unit":"%air"}})"), HasSubstr("unknown unit"));
  EXPECT_EQ(oxygen_from(R"({"do_mg_l":30})"), 30);
  configure("senml", "logger", "do_mg_l = {from = 'x', unit = 'mg/L'}");
  EXPECT_THAT(fault_from(R"([{"n":"x","u":"%","v":12}])"), HasSubstr("without a temperature"));
}

TEST(SourceNames, AreRecognisedOnlyWhenEveryWordIsKnown) {
  for (const auto* other :
       {"air_temp", "ph_voltage", "co2", "DO1", "tds", "tank", "temp_max", "dof", "phase", "ammonia", "do_ph"}) {
    EXPECT_EQ(sources::recognise(other), std::nullopt) << other;
  }
  EXPECT_EQ(sources::recognise("Tank 2 WaterTemp (°F)"),
            (sources::Meaning{Quantity::temperature, sources::Unit::fahrenheit}));
  for (const auto quantity : measured_quantities)
    EXPECT_EQ(sources::recognise(name(quantity)).value().quantity, quantity);
}

TEST_F(Sources, BadEntriesAreRefusedWithTheReason) {
  EXPECT_THAT(try_configure("json", "a", "do_mg_l = {from = '/x'}").error().message,
              HasSubstr("mg/L, ug/L, % or fraction"));
  EXPECT_THAT(try_configure("json", "a", "ph = {unit = 'F'}").error().message, HasSubstr("ph.unit"));
  EXPECT_THAT(try_configure("json", "#").error().message, HasSubstr("own topics"));
  EXPECT_THAT(try_configure("json", "a/#/b").error().message, HasSubstr("whole levels"));
  EXPECT_THAT(try_configure("tasmotta", "a").error().message, HasSubstr("one of: tasmota"));
  EXPECT_THAT(try_configure("json", "a", "compensated_for = {salt = true}").error().message, HasSubstr("salinity"));
  EXPECT_THAT(try_configure("json", "a", "compensated = true\ncompensated_for = {salinity = false}").error().message,
              HasSubstr("one or the other"));
}

TEST_F(Sources, NoMessageIsSubscribedToTwice) {
  configure("tasmota", "tele/tank1/SENSOR");
  EXPECT_THAT(decoder_->filters(), ::testing::AllOf(::testing::Contains("tele/+/SENSOR"), ::testing::SizeIs(5)));
  configure("esphome", "tank2/#");
  EXPECT_THAT(decoder_->filters(), ::testing::AllOf(::testing::Contains("tank2/#"),
                                                    ::testing::Not(::testing::Contains("+/sensor/+/state"))));
  configure("tasmota", "tele/tank1/SENSOR", "[mqtt]\ndiscover_devices = false");
  EXPECT_THAT(decoder_->filters(), ElementsAre("tele/tank1/SENSOR"));
}

TEST_F(Sources, UnassignedDevicesAreListedWithinALimit) {
  configure("tasmota", "tele/tank1/SENSOR");
  HeardDevices heard;
  for (int i = 2; i < 300; ++i) {
    topic_ = fmt::format("tele/tank{}/SENSOR", i);
    const auto outcome = hear(tasmota_message);
    ASSERT_THAT(outcome.readings, IsEmpty());
    EXPECT_TRUE(heard.note(outcome.unassigned.value()));
    EXPECT_FALSE(heard.note(*outcome.unassigned));
  }
  EXPECT_EQ(heard.list().size(), HeardDevices::limit);
  EXPECT_EQ(heard.list().back(),
            (HeardDevice{topic_, SourceFormat::tasmota, "tank299", {{24.5, 7.25, 7.9}}, uplink_time + 1min}));
  topic_ = "zigbee2mqtt/lamp";
  EXPECT_EQ(hear(R"({"state":"ON"})"), SourceOutcome{});
}

TEST(SourceParsers, TurnAnyDamagedMessageIntoSoundReadingsOrNone) {
  using enum SourceFormat;
  const std::vector<std::pair<SourceFormat, std::string_view>> samples{
      {tasmota, tasmota_message},
      {esphome, "7.90"},
      {chirpstack, chirpstack_message},
      {ttn, ttn_message},
      {senml, senml_message},
      {zigbee2mqtt, zigbee_message},
      {json, R"({"log":[{"ts":1777876200,"id":1,"values":{"do":5}},{"ts":9,"values":{"do":4}}],"time":[1],"ph":[7]})"},
      {json, R"({"time":1777876200,"temp_f":77,"do":{"value":80,"unit":"%"}})"}};
  std::mt19937 random(4);
  for (const auto& [format, sample] : samples) {
    for (const auto& other : samples)
      ASSERT_TRUE(source_holds(format, other.second)) << name(format) << " " << other.second;
    for (int i = 0; i < 200; ++i) {
      const auto payload = mutate_json(std::string(sample), random);
      ASSERT_TRUE(source_holds(format, payload)) << name(format) << " " << payload;
    }
  }
}

}  // namespace
}  // namespace pondwatch::test
