#include "drivers/probes/modbus_probe.hpp"

#include <gmock/gmock.h>

#include <bit>

#include "tests/drivers/units/fakes.hpp"
#include "tests/support/support.hpp"

namespace pondwatch::test {
namespace {

Registers abcd_floats(std::initializer_list<float> values, const Registers& then = {}) {
  Registers registers;
  for (const float value : values) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    registers.insert(registers.end(), {static_cast<std::uint16_t>(bits >> 16), static_cast<std::uint16_t>(bits)});
  }
  registers.insert(registers.end(), then.begin(), then.end());
  return registers;
}

class ModbusProbeTest : public testing::Test {
 protected:
  ModbusProbe probe_of(std::string_view model, StatedCompensation compensated = {}) {
    return {link, {}, std::make_shared<Profile>(must(built_in_profile(model))), compensated};
  }
  Reading read(std::string_view model, const Surroundings& water = {}, StatedCompensation compensated = {}) {
    auto probe = probe_of(model, compensated);
    return measure(probe, water, 0s);
  }
  FakeModbus link;
};

TEST_F(ModbusProbeTest, OxygenFollowsThePondsSalinityAndAltitude) {
  link.blocks[0] = abcd_floats({1, 7.559F, 30});
  EXPECT_EQ(read("renke-rs-ldo").values[Quantity::oxygen], 7.559);
  EXPECT_EQ(read("renke-rs-ldo", {.salinity_ppt = 35}).values[Quantity::oxygen], 6.237);
  EXPECT_NEAR(*read("renke-rs-ldo", {.altitude_m = 2000}).values[Quantity::oxygen], 5.93, 0.07);
  EXPECT_EQ(read("renke-rs-ldo", {.salinity_ppt = 35}, {.salinity = true}).values[Quantity::oxygen], 7.559);
}

TEST_F(ModbusProbeTest, ASalinityStoredInTheProbeIsNotAppliedTwice) {
  link.blocks[0] = abcd_floats({1, 6.237F, 30});
  EXPECT_EQ(read("renke-rs-ldo", {.salinity_ppt = 35}).values[Quantity::oxygen], 6.237);
}

TEST_F(ModbusProbeTest, WithoutSaturationTheProbesOwnValueIsScaled) {
  link.blocks[37] = abcd_floats({7.559F}, {20, 117, 0});
  link.blocks[45] = abcd_floats({86}, {1, 2, 0});
  link.blocks[53] = bad_input("illegal address");
  const auto reading = read("insitu-rdo", {.salinity_ppt = 35});
  EXPECT_EQ(reading.values[Quantity::temperature], 30);
  EXPECT_EQ(reading.values[Quantity::oxygen], 6.237);
}

TEST_F(ModbusProbeTest, AnRdosUnitAndQualityAreObeyed) {
  link.blocks[45] = abcd_floats({25}, {1, 1, 0});
  link.blocks[53] = abcd_floats({80}, {21, 177, 0});
  link.blocks[37] = abcd_floats({7250}, {20, 118, 0});
  EXPECT_EQ(read("insitu-rdo").values[Quantity::oxygen], 7.25);
  for (const auto& bad : {abcd_floats({0}, {20, 117, 3}), abcd_floats({30}, {20, 177, 0})}) {
    link.blocks[37] = bad;
    const auto reading = read("insitu-rdo", {.salinity_ppt = 15});
    EXPECT_EQ(reading.values[Quantity::oxygen], std::nullopt);
    EXPECT_EQ(reading.faults.at(0).quantity, Quantity::oxygen);
    EXPECT_EQ(reading.values[Quantity::temperature], 25);
  }
}

TEST_F(ModbusProbeTest, AnRdosConcentrationIsRightAtAnyAltitude) {
  link.blocks[37] = abcd_floats({8.43F}, {20, 117, 0});
  link.blocks[45] = abcd_floats({12}, {1, 1, 0});
  // With the factory's pressure stored in it, and with the site's.
  for (const float saturation_pct : {78.2F, 99.7F}) {
    link.blocks[53] = abcd_floats({saturation_pct}, {21, 177, 0});
    EXPECT_EQ(read("insitu-rdo", {.altitude_m = 2000}).values[Quantity::oxygen], 8.43);
    EXPECT_NEAR(*read("insitu-rdo", {.salinity_ppt = 20, .altitude_m = 2000}).values[Quantity::oxygen], 7.43, 0.01);
  }
  // Calibrated on site without being told the pressure, it calls that air 100%.
  link.blocks[37] = abcd_floats({10.78F}, {20, 117, 0});
  link.blocks[53] = abcd_floats({100}, {21, 177, 0});
  EXPECT_NEAR(*read("insitu-rdo", {.altitude_m = 2000}, {.pressure = false}).values[Quantity::oxygen], 8.45, 0.01);
}

TEST_F(ModbusProbeTest, AValueWithAWarningCountsAndAsksForService) {
  for (const std::uint16_t quality : Registers{0, 1, 2, 3, 4, 5, 6, 7}) {
    for (const bool quality_first : {false, true}) {
      const auto after_value = [&](std::uint16_t id, std::uint16_t unit) {
        return quality_first ? Registers{quality, unit, id} : Registers{id, unit, quality};
      };
      link.blocks[37] = abcd_floats({2.1F}, after_value(20, 117));
      link.blocks[45] = abcd_floats({25}, after_value(1, 1));
      const auto reading = read("insitu-rdo");
      const bool warning = quality == 1 || quality == 2 || quality == 5;
      const bool counts = warning || quality == 0;
      EXPECT_EQ(reading.values, (counts ? Values{{25, 2.1}} : Values{})) << quality << quality_first;
      EXPECT_EQ(reading.notes.contains(Note::needs_service), warning) << quality << quality_first;
    }
  }
}

TEST_F(ModbusProbeTest, AGuessedSalinityIsNotedOnlyWhereItWasUsed) {
  const Surroundings unknown{.salinity_ppt = 40, .salinity_guessed = true};
  link.blocks[0] = abcd_floats({0.452F, 3.42F, 30});
  const auto reading = read("renke-rs-ldo", unknown);
  EXPECT_NEAR(*reading.values[Quantity::oxygen], 2.74, 0.01);
  EXPECT_EQ(reading.notes, std::set{Note::salinity_guessed});
  EXPECT_THAT(read("renke-rs-ldo", unknown, {.salinity = true}).notes, testing::IsEmpty());
  link.blocks[0] = Registers{790, 245};
  EXPECT_THAT(read("renke-rs-ph", unknown).notes, testing::IsEmpty());
}

TEST_F(ModbusProbeTest, APercentageWithoutTemperatureIsAFault) {
  link.blocks[0x2600] = Registers{0x0000, 0xAA42, 0x0000, 0x803E};  // 85 °C and 25%.
  EXPECT_FALSE(any_known(read("yosemitech-y504").values));
  EXPECT_NEAR(*read("yosemitech-y504", {.temperature_c = 20}).values[Quantity::oxygen], 9.092 / 4, 0.001);
}

TEST_F(ModbusProbeTest, DeadWaterIsAReadingButAResetIsNot) {
  link.blocks[0] = abcd_floats({-0.003F, -0.02F, 29});
  EXPECT_EQ(read("renke-rs-ldo").values[Quantity::oxygen], 0);
  EXPECT_EQ(read("renke-rs-ldo", {.salinity_ppt = 20}).values[Quantity::oxygen], 0);
  link.blocks[0] = abcd_floats({0, 0, 0});
  EXPECT_FALSE(any_known(read("renke-rs-ldo").values));
  link.blocks[0] = abcd_floats({0, -1, 29});
  EXPECT_EQ(read("renke-rs-ldo", {.salinity_ppt = 20}).values[Quantity::oxygen], std::nullopt);
}

TEST_F(ModbusProbeTest, NothingMoreIsAskedAfterATimeout) {
  link.blocks[0x2400] = Registers{0x3333, 0xF340};
  EXPECT_EQ(read("yosemitech-y532").faults, (std::vector<Fault>{{std::nullopt, "silence"}}));
  EXPECT_EQ(link.asked, std::vector{0x2800});
}

TEST_F(ModbusProbeTest, ValuesAreHeldBackWhileItWarmsUp) {
  auto probe = probe_of("yosemitech-y560");
  measure(probe, {}, 0s);
  measure(probe, {}, 10s);
  link.blocks[0x2800] = Registers{0, 0x803F, 0, 0, 0, 0};
  EXPECT_FALSE(any_known(measure(probe, {}, 20s).values));
  EXPECT_EQ(measure(probe, {}, 40s).values[Quantity::total_ammonia], 1);
}

TEST_F(ModbusProbeTest, AY520IsStartedAndGivenTenSecondsEachTime) {
  const Registers sea_water{0, 0xC841, 0x8F42, 0x5442, 0};
  link.blocks[0x2600] = sea_water;
  auto probe = probe_of("yosemitech-y520");
  EXPECT_FALSE(any_known(measure(probe, {}, 0s).values));
  EXPECT_FALSE(any_known(measure(probe, {}, 9s).values));
  EXPECT_EQ(measure(probe, {}, 10s).values[Quantity::salinity], 35);
  EXPECT_THAT(link.empty_requests, testing::ElementsAre(std::pair(16, 0x1C00)));

  link.blocks.clear();
  measure(probe, {}, 20s);
  link.blocks[0x2600] = sea_water;
  EXPECT_FALSE(any_known(measure(probe, {}, 30s).values));
  EXPECT_EQ(measure(probe, {}, 40s).values[Quantity::salinity], 35);
  EXPECT_EQ(link.empty_requests.size(), 2U);
}

TEST_F(ModbusProbeTest, AY504WarmsUpOnlyIfItWasIdleAndOneThatStaysIdleIsAFault) {
  const Registers measuring{0, 0xC841, 0, 0x603F};
  link.blocks[0x2600] = measuring;
  EXPECT_EQ(read("yosemitech-y504").values[Quantity::temperature], 25);
  EXPECT_EQ(link.asked, (std::vector{0x2500, 0x2600}));
  EXPECT_THAT(link.empty_requests, testing::ElementsAre(std::pair(3, 0x2500)));

  link.blocks[0x2600] = Registers{0, 0, 0, 0};
  auto probe = probe_of("yosemitech-y504");
  measure(probe, {}, 0s);
  EXPECT_EQ(probe.warm_at(), 8s);
  EXPECT_FALSE(measure(probe, {}, 8s).faults.empty());
  EXPECT_EQ(probe.warm_at(), 8s) << "so that fault is reported";
  measure(probe, {}, 18s);
  link.blocks[0x2600] = measuring;
  EXPECT_FALSE(any_known(measure(probe, {}, 25s).values));
  EXPECT_EQ(measure(probe, {}, 26s).values[Quantity::temperature], 25);
}

TEST_F(ModbusProbeTest, AnAqualaboIsGivenTheTimeItAsksFor) {
  link.blocks[0x53] = abcd_floats({25, 8.1F});
  link.blocks[0xA4] = Registers{250};
  EXPECT_EQ(read("aqualabo-pheht").values[Quantity::ph], 8.1);
  EXPECT_EQ(link.waited, 250ms);
  link.blocks.erase(0xA4);
  link.blocks[0x53] = abcd_floats({25, 32000, 19.9F});
  EXPECT_EQ(read("aqualabo-c4e").values[Quantity::salinity], 19.9);
  EXPECT_EQ(link.waited, 750ms);
}

TEST_F(ModbusProbeTest, SalinityAndAmmoniaProbes) {
  link.blocks[0] = Registers{32000, 245, 19900};
  EXPECT_EQ(read("dfrobot-sen0707").values[Quantity::salinity], 19.9);
  link.blocks[0] = Registers{65535, 245, 65535};
  EXPECT_EQ(read("dfrobot-sen0707").values[Quantity::salinity], std::nullopt);
  link.blocks[0] = Registers{125, 790, 0xFFFB};
  EXPECT_EQ(read("dfrobot-sen0711").values, (Values{{-0.5, std::nullopt, 7.9, std::nullopt, 1.25}}));
  link.blocks[0x2600] = Registers{0, 0xC841, 0x8F42, 0x5442, 0x0007};  // Standard sea water, 53.065 mS/cm.
  auto y520 = probe_of("yosemitech-y520");
  measure(y520, {}, 0s);
  EXPECT_EQ(measure(y520, {}, 10s).values[Quantity::salinity], 35);
  link.blocks[0x2600]->back() = 0xFF00;
  EXPECT_EQ(measure(y520, {}, 20s).faults.at(0).quantity, Quantity::salinity);
}

TEST(ProbeProfile, EveryByteOrder) {
  const auto decode = [](RegisterType type, const Registers& words) {
    return static_cast<float>(must(decode_value({.type = type}, {0, 2}, words)));
  };
  EXPECT_EQ(decode(RegisterType::f32_abcd, {0x47F1, 0x2000}), 123456);
  EXPECT_EQ(decode(RegisterType::f32_dcba, {0x0020, 0xF147}), 123456);
  EXPECT_EQ(decode(RegisterType::f32_cdab, {0x2000, 0x47F1}), 123456);
  EXPECT_EQ(decode(RegisterType::f32_badc, {0xF147, 0x0020}), 123456);
}

TEST(ProbeProfile, MistakesAreNamed) {
  const auto problem = [](const std::string& value, const std::string& top = "") {
    const auto profile = parse_profile(top + "[[reads]]\nregister = 4\ncount = 2\nvalues = [" + value + "]", "my.toml");
    return profile ? "" : profile.error().message;
  };
  const std::string good = R"({ measure = "ph", register = 4, type = "u16" })";
  EXPECT_EQ(problem(good), "");
  EXPECT_THAT(problem(good + "," + good), testing::HasSubstr("ph twice"));
  EXPECT_THAT(problem(good, "format = 2\n"), testing::HasSubstr("newer"));
  EXPECT_THAT(problem(good, "baud = 9601\n"), testing::HasSubstr("4800, 9600"));
  EXPECT_THAT(problem(R"({ measure = "ph", register = 5, type = "f32_abcd" })"), testing::HasSubstr("line 4"));
  EXPECT_THAT(problem(R"({ measure = "ph", register = 4, type = "u16", scael = 2 })"), testing::HasSubstr("\"scale\""));
}

}  // namespace
}  // namespace pondwatch::test
