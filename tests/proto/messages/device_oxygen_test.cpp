// From what a device says to mg/L in its pond.
#include "proto/codec/messages.hpp"
#include "tests/proto/messages/sources_fixture.hpp"

namespace pondwatch::test {
namespace {

using DeviceOxygen = Sources;

constexpr std::string_view ezo_in_warm_water =
    R"({"EZO-1":{"DisolvedOxygen":4.11},"EZO-2":{"Temperature":30.0},"TempUnit":"C"})";

TEST_F(DeviceOxygen, TasmotasCircuitAssumesCoolFreshWaterAtSeaLevel) {
  farm_keys_ = "salinity_ppt = 30";
  configure("tasmota", "tele/raceway/SENSOR");
  EXPECT_NEAR(oxygen_from(ezo_in_warm_water), 2.90, 0.01);
  EXPECT_THAT(only_reading(ezo_in_warm_water).notes, testing::IsEmpty());
  EXPECT_NEAR(oxygen_from(R"({"EZO":{"DisolvedOxygen":4.11},"DS18B20":{"Temperature":86},"TempUnit":"F"})"), 2.90,
              0.01);
  configure("tasmota", "tele/raceway/SENSOR", "do_mg_l = {from = '/EZO-1/DisolvedOxygen', unit = 'mg/L'}");
  EXPECT_NEAR(oxygen_from(ezo_in_warm_water), 2.90, 0.01);
  EXPECT_THAT(fault_from(R"({"EZO-1":{"DisolvedOxygen":50}})"), testing::HasSubstr("impossible value 50"));

  farm_keys_ = "salinity_ppt = 0\naltitude_m = 2000";
  configure("tasmota", "tele/raceway/SENSOR");
  pond_temperature_c_ = 10;
  EXPECT_NEAR(oxygen_from(R"({"EZO":{"DisolvedOxygen":9.09}})"), 11.288 * 0.785, 0.01);
}

TEST_F(DeviceOxygen, OfSeveralThermometersTheWarmestCounts) {
  configure("tasmota", "tele/raceway/SENSOR");
  const auto outcome = hear(R"({"DS18B20-1":{"Id":"A","Temperature":24},"DS18B20-2":{"Id":"B","Temperature":30},)"
                            R"("EZO":{"DisolvedOxygen":4.11}})");
  EXPECT_NEAR(outcome.readings.at(0).reading.values[Quantity::oxygen].value(), 3.42, 0.01);
}

TEST_F(DeviceOxygen, WithoutATemperatureTheWaterIsTakenToBeWarm) {
  constexpr std::string_view alone = R"({"EZO":{"DisolvedOxygen":4.11}})";
  configure("tasmota", "tele/raceway/SENSOR");
  EXPECT_NEAR(oxygen_from(alone), 3.30, 0.01);
  EXPECT_EQ(only_reading(alone).notes, std::set{Note::temperature_guessed});
  species_ = "rainbow_trout";
  configure("tasmota", "tele/raceway/SENSOR");
  EXPECT_EQ(oxygen_from(alone), 4.11);
}

TEST_F(DeviceOxygen, TheConfigSaysWhereADeviceIsSetUpOtherwise) {
  farm_keys_ = "salinity_ppt = 30";
  configure("tasmota", "tele/raceway/SENSOR", "compensated_for = {temperature = true}");
  EXPECT_NEAR(oxygen_from(ezo_in_warm_water), 3.49, 0.01);
  configure("tasmota", "tele/raceway/SENSOR", "compensated = true");
  EXPECT_EQ(oxygen_from(ezo_in_warm_water), 4.11);
  configure("json", "buoy", "compensated_for = {salinity = false}");
  EXPECT_NEAR(oxygen_from(R"({"temp":30,"do":3.42})"), 2.90, 0.01);
}

TEST_F(DeviceOxygen, ASaturationBesideTheConcentrationOverrulesIt) {
  farm_keys_ = "salinity_ppt = 30";
  configure("json", "buoy");
  EXPECT_NEAR(oxygen_from(R"({"temperature_c":30,"do_mg_l":3.42,"do_saturation":45.2})"), 2.90, 0.01);
  EXPECT_NEAR(oxygen_from(R"({"temperature_c":30,"do_mg_l":2.9,"do_saturation":45.2})"), 2.90, 0.01);
  EXPECT_NEAR(oxygen_from(R"({"do_mg_l":3.42,"do_saturation":45.2})"), 2.90, 0.01);
  EXPECT_NEAR(oxygen_from(R"({"temp":30,"do":3.42,"saturation":45.2})"), 2.90, 0.01);
  for (const auto& [pond, reading] :
       hear(R"({"temp":30,"do_mg_l":3.42,"do_ppm":3.42,"do_saturation":45.2})").readings) {
    EXPECT_NEAR(reading.values[Quantity::oxygen].value_or(2.9), 2.90, 0.01);
  }
  pond_temperature_c_ = 30;
  const auto two = hear(R"({"probe1":{"do":3.42,"do_sat":45.2},"probe2":{"do":7.56,"do_sat":100}})").readings;
  EXPECT_NEAR(two.at(0).reading.values[Quantity::oxygen].value(), 2.90, 0.01);
  EXPECT_NEAR(two.at(1).reading.values[Quantity::oxygen].value(), 6.41, 0.01);
  configure("json", "buoy", "do_mg_l = {from = '/do_mg_l', unit = 'mg/L'}");
  EXPECT_NEAR(oxygen_from(R"({"do_mg_l":3.42,"do_saturation":45.2})"), 2.90, 0.01);
}

TEST_F(DeviceOxygen, AnUnknownSalinityIsTheSaltiestThatTheSpeciesIsFarmedIn) {
  constexpr std::string_view message = R"({"temp":30,"do_pct":45.2})";
  farm_keys_ = "";
  configure("json", "buoy", "do_mg_l = {unit = '%'}");
  EXPECT_NEAR(oxygen_from(message), 2.74, 0.01);
  const auto reading = only_reading(message);
  EXPECT_EQ(reading.notes, std::set{Note::salinity_guessed});
  EXPECT_EQ(must(decode_reading(encode(reading))), reading);
  EXPECT_THAT(only_reading(R"({"temp":30,"do_pct":45.2,"salinity":4})").notes, testing::IsEmpty());

  species_ = "nile_tilapia";
  configure("json", "buoy");
  EXPECT_NEAR(oxygen_from(message), 3.42, 0.01);
  EXPECT_THAT(only_reading(message).notes, testing::IsEmpty());
  species_ = "sea_bass";
  configure("json", "buoy", "[species.sea_bass]\nlike = 'nile_tilapia'");
  EXPECT_NEAR(oxygen_from(message), 2.74, 0.01);
  configure("json", "buoy", "[species.sea_bass]\nlike = 'nile_tilapia'\nbands.salinity_ppt.over = [30, 35, 40]");
  EXPECT_NEAR(oxygen_from(message), 2.90, 0.01);
}

TEST_F(DeviceOxygen, ASalinityProbeInAirOrPastItsRangeIsDoubted) {
  const auto oxygen_beside = [&](double salinity) {
    return oxygen_from(fmt::format(R"({{"temp":30,"do_pct":46.5,"salinity":{}}})", salinity));
  };
  farm_keys_ = "salinity_ppt = 32";
  configure("json", "buoy");
  for (const double doubted : {0.0, 0.3, 11.9, 20.0, 65.5, 250.0})
    EXPECT_NEAR(oxygen_beside(doubted), 2.95, 0.01) << doubted;
  EXPECT_NEAR(oxygen_beside(25), 3.06, 0.01);
  farm_keys_ = "";
  configure("json", "buoy");
  EXPECT_NEAR(oxygen_beside(0), 2.82, 0.01);
  EXPECT_NEAR(oxygen_beside(2), 3.48, 0.01);
}

TEST(PondsSalinity, DoubtsACollapseWhereNoneIsConfigured) {
  PondSalinity salinity;
  salinity.note("a", 30, 0min);
  salinity.note("a", 0.8, 1min);
  EXPECT_EQ(salinity.for_oxygen(1min), 30);
  EXPECT_EQ(Surroundings{.salinity_ppt = 30}.with({{std::nullopt, std::nullopt, std::nullopt, 0.8}}).salinity_ppt, 30);
  salinity.note("a", 22, 2h);
  EXPECT_EQ(salinity.for_oxygen(2h), 22);
}

TEST(PondsTemperature, AFailingThermometerAddsNoOxygen) {
  const Surroundings warm{.temperature_c = 30, .coldest_c = 16};
  for (const double failing : {0, 8}) EXPECT_EQ(warm.with({{failing}}).temperature_c, 30);
  EXPECT_EQ(warm.with({{22}}).temperature_c, 22);
  EXPECT_EQ(Surroundings{.coldest_c = 16}.with({{0}}).temperature_c, std::nullopt);
  EXPECT_EQ((Surroundings{.temperature_c = 1, .coldest_c = 2}.with({{0}}).temperature_c), 0);
}

TEST(PondsSalinity, FallsBackOnTheSaltierOfTheLastValueAndTheConfig) {
  PondSalinity salinity({.configured = 20, .saltiest = 40});
  EXPECT_EQ(salinity.for_oxygen(0min), 20);
  salinity.note("a", 16, 0min);
  salinity.note("b", 15, 1min);
  EXPECT_EQ(salinity.for_oxygen(35min), 16);
  EXPECT_EQ(salinity.for_oxygen(40min), 20);
  salinity.note("a", 28, 1h);
  salinity.note("a", 0, 61min);
  EXPECT_EQ(salinity.for_oxygen(61min), 28);
  EXPECT_EQ(salinity.for_oxygen(48h), 28);
  salinity.forget("a");
  EXPECT_EQ(salinity.for_oxygen(48h), 20);
}

}  // namespace
}  // namespace pondwatch::test
