#include "drivers/feeder/settings.hpp"

#include <gmock/gmock.h>

#include "drivers/runner/pond_water.hpp"
#include "tests/support/support.hpp"

namespace pondwatch::test {
namespace {

class DriverConfig : public testing::Test {
 protected:
  // The config's error, if any.
  std::string load(const std::string& tables) {
    const auto root = must(Section::parse(tables + R"(
      [farm]
      id = "farm"
      [[ponds]]
      id = "p1"
      species = "whiteleg_shrimp"
      [[ponds]]
      id = "p2"
      species = "whiteleg_shrimp"
      salinity_ppt = 15)"));
    farm = read_farm_settings(root);
    drivers = read_driver_settings(root, farm);
    feeders = read_feeder_settings(root, farm);
    const auto finished = root.finish();
    return finished ? "" : finished.error().message;
  }
  static std::string probe(std::string_view model, std::string_view port, std::string_view more = "",
                           std::string_view pond = "p1") {
    return fmt::format("[[probes]]\npond = '{}'\nmodel = '{}'\nport = '{}'\n{}\n", pond, model, port, more);
  }

  FarmSettings farm;
  DriverSettings drivers;
  FeederSettings feeders;
};

TEST_F(DriverConfig, ProfilesSupplyDefaultsAndNamesAreUnique) {
  ASSERT_EQ(load(probe("insitu-rdo", "/dev/ttyUSB0") + probe("insitu-rdo", "tcp://127.0.0.1:1502", "address = 1") +
                 probe("ezo-ph", "/dev/i2c-1") + probe("seeed-s-rjy-01", "/dev/ttyUSB0", "baud = 4800")),
            "");
  EXPECT_EQ(drivers.probes[0].device.line.name(), "19200 8E1");
  EXPECT_EQ(drivers.probes[3].device.line.name(), "4800 8N1");
  std::vector<std::string> names;
  for (const auto& entry : drivers.probes) names.push_back(entry.sensor);
  EXPECT_THAT(names,
              testing::ElementsAre("insitu-rdo-1", "insitu-rdo-1@127.0.0.1:1502", "ezo-ph-99", "seeed-s-rjy-01-55"));
}

TEST_F(DriverConfig, MistakesAreNamed) {
  using testing::HasSubstr;
  EXPECT_THAT(load(probe("renke-ldo", "/dev/ttyUSB0")), HasSubstr("nearest is \"renke-rs-ldo\""));
  EXPECT_THAT(load(probe("renke-rs-ldo", "tcp://host:port")), HasSubstr("line 4: probes.port"));
  EXPECT_THAT(load(probe("ezo-do", "tcp://127.0.0.1")), HasSubstr("kind of port"));
  EXPECT_THAT(load(probe("missing.toml", "/dev/ttyUSB0")), HasSubstr("cannot read"));
  EXPECT_THAT(load(probe("ezo-do", "/a", "sensor = 'x'") + probe("ezo-ph", "/b", "sensor = 'x'")),
              HasSubstr("another probe"));

  const std::string relay = "output = 'modbus'\nport = '/dev/ttyUSB0'\ncoil = 0\ngrams_per_second = 50\n";
  const std::string first = "[[feeders]]\npond = 'p1'\n" + relay;
  EXPECT_THAT(load(first), HasSubstr("timer: is required"));
  EXPECT_THAT(load(first + "timer = 'register'"), HasSubstr("timer_register"));
  EXPECT_THAT(load(first + "timer = 'none'\n[[feeders]]\npond = 'p2'\ntimer = 'none'\n" + relay),
              HasSubstr("same relay"));
  EXPECT_THAT(load("[[feeders]]\npond = 'p1'\noutput = 'tasmot'\nhost = 'a'\ngrams_per_second = 5"),
              HasSubstr("feeders.output"));
  ASSERT_EQ(load(first + "timer = 'none'"), "");
  EXPECT_THAT(feeder_warnings(feeders), testing::ElementsAre(HasSubstr("no timer")));
}

TEST_F(DriverConfig, WarnsOfUnknownSalinityAndASharedDevice) {
  ASSERT_EQ(load(probe("renke-rs-ldo", "/dev/ttyUSB0") + probe("renke-rs-ldo", "/dev/ttyUSB0", "", "p2")), "");
  EXPECT_THAT(driver_warnings(drivers, farm),
              testing::ElementsAre(testing::HasSubstr("p1 has no salinity_ppt"), testing::HasSubstr("one device")));
}

TEST_F(DriverConfig, SeaCucumbersAreInSeaWater) {
  ASSERT_EQ(load(probe("renke-rs-ldo", "/a", "", "sea") + probe("renke-rs-ldo", "/b", "", "p2") +
                 "[[ponds]]\nid = 'sea'\nspecies = 'sea_cucumber'\n"),
            "");
  EXPECT_EQ(PondWater(farm).around(drivers.probes[0], 0s).salinity_ppt, 35);
  EXPECT_THAT(driver_warnings(drivers, farm), testing::ElementsAre(testing::HasSubstr("for 35 ppt")));
}

TEST_F(DriverConfig, CompensationIsRecentAndFromTheSamePond) {
  ASSERT_EQ(load(probe("dfrobot-sen0707", "/a", "", "p2") + probe("ezo-do", "/b", "", "p2") + probe("ezo-do", "/c")),
            "");
  PondWater water(farm);
  Values values;
  values[Quantity::temperature] = 29;
  values[Quantity::salinity] = 22;
  water.note(drivers.probes[0], values, 0s);
  EXPECT_EQ(water.around(drivers.probes[1], 1min).temperature_c, 29);
  EXPECT_EQ(water.around(drivers.probes[1], 1min).salinity_ppt, 22);
  EXPECT_EQ(water.around(drivers.probes[1], 11min).temperature_c, std::nullopt);
  EXPECT_EQ(water.around(drivers.probes[1], 40min).salinity_ppt, 22);  // Saltier than the config's 15.
  values[Quantity::salinity] = 12;
  water.note(drivers.probes[0], values, 0s);
  EXPECT_EQ(water.around(drivers.probes[1], 11min).salinity_ppt, 12);
  EXPECT_EQ(water.around(drivers.probes[1], 40min).salinity_ppt, 15);
  values[Quantity::salinity] = 0;  // In air.
  water.note(drivers.probes[0], values, 1min);
  EXPECT_EQ(water.around(drivers.probes[1], 1min).salinity_ppt, 15);
  EXPECT_EQ(water.around(drivers.probes[2], 1min).temperature_c, std::nullopt);
}

}  // namespace
}  // namespace pondwatch::test
