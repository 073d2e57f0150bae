#include <gmock/gmock.h>

#include "drivers/probes/ds18b20.hpp"
#include "tests/drivers/units/fakes.hpp"

namespace pondwatch::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

class EzoTest : public testing::Test {
 protected:
  // Over UART, every piece of `chunk` bytes arrives in a read of its own.
  Reading read_uart(EzoCircuit circuit, const Surroundings& water = {}, std::size_t chunk = 100) {
    wire.answer = [this, chunk](const std::string& line) {
      const auto command = line.substr(0, line.size() - 1);
      const auto text = (answers.contains(command) ? answers.at(command) + "\r" : "") + confirmation;
      std::vector<std::string> pieces;
      for (std::size_t at = 0; at < text.size(); at += chunk) pieces.push_back(text.substr(at, chunk));
      return pieces;
    };
    auto probe = ezo_on(wire, circuit);
    return measure(probe, water, 0s);
  }

  Reading read_i2c(EzoCircuit circuit, const Surroundings& water = {}, char status = 1) {
    wire.answer = [this, status](const std::string& command) {
      return std::vector<std::string>{"\xFE", status + answers[command] + std::string(8, '\0')};
    };
    auto probe = ezo_on(wire, circuit, true);
    return measure(probe, water, 0s);
  }

  FakeWire wire;
  std::string confirmation = "*OK\r";
  std::map<std::string, std::string> answers{{"i", "?I,D.O.,2.16"}, {"O,?", "?,O,mg"}, {"R", "6.94"}};
};

TEST_F(EzoTest, NoOldLineIsTakenForNewHoweverTheBytesArrive) {
  answers["R"] = "6.93\r6.94";
  for (const auto* confirming : {"*OK\r", ""}) {
    confirmation = confirming;
    for (std::size_t chunk = 1; chunk < 16; ++chunk) {
      wire.waiting = {"1\r5.55\r*OK\r*ER\r5.56\r"};
      if (confirmation.empty()) wire.waiting = {"1\r5.55\r*ER\r5.56\r"};
      const auto reading = read_uart(EzoCircuit::oxygen, {28}, chunk);
      // A stale "*ER" may cost this reading, but never replaces it.
      EXPECT_EQ(reading.values[Quantity::oxygen].value_or(6.94), 6.94) << chunk;
      wire.waiting = {"1\r5.55\r5.56\r"};
      EXPECT_EQ(read_uart(EzoCircuit::oxygen, {28}, chunk).values[Quantity::oxygen], 6.94) << chunk;
    }
  }
}

TEST_F(EzoTest, FieldsFollowTheEnabledOutputs) {
  answers["O,?"] = "?,O,%,mg";
  answers["R"] = "3.20,41.0";
  EXPECT_EQ(read_uart(EzoCircuit::oxygen, {28}).values[Quantity::oxygen], 3.2);
  answers["O,?"] = "?O,%";
  answers["R"] = "40.0";
  EXPECT_NEAR(*read_uart(EzoCircuit::oxygen, {28, 20}).values[Quantity::oxygen], 0.4 * 7.003, 0.001);

  answers = {{"i", "?i,EC,2.16"}, {"O,?", "?O,EC,TDS,S,SG"}, {"R", "32000,17280,19.90,1.015"}};
  EXPECT_EQ(read_uart(EzoCircuit::conductivity).values[Quantity::salinity], 19.9);
  answers["O,?"] = "?O,EC";
  answers["R"] = "53065";
  EXPECT_EQ(read_uart(EzoCircuit::conductivity).values[Quantity::salinity], 35);
}

TEST_F(EzoTest, ACorruptLineIsRejectedWhole) {
  answers["O,?"] = "?O,%,mg";
  for (const auto* line : {"0.00,0( &", "6.9", "6.9,80,1", "no output", "1e1,80", "*RS\r*RE\r6.9,80", "*UV"}) {
    answers["R"] = line;
    wire.waiting.clear();
    EXPECT_FALSE(any_known(read_uart(EzoCircuit::oxygen, {28}).values)) << line;
  }
}

TEST_F(EzoTest, CompensationIsSentOverI2c) {
  EXPECT_EQ(read_i2c(EzoCircuit::oxygen, {28.5, 15, 1000}).values[Quantity::oxygen], 6.94);
  EXPECT_THAT(wire.written, testing::ElementsAre("i", "T,28.50", "S,15.0,ppt", "P,89.9", "O,?", "R"));
  EXPECT_THAT(read_i2c(EzoCircuit::oxygen, {28}, 2).faults.at(0).reason, HasSubstr("rejects"));
  EXPECT_THAT(read_i2c(EzoCircuit::oxygen, {28}, '\xFF').faults.at(0).reason, HasSubstr("no data"));
}

TEST_F(EzoTest, Bit7OfAnyByteOverI2cIsIgnored) {
  for (std::size_t spoiled = 0; spoiled < 14; ++spoiled) {
    wire.answer = [&](const std::string& command) {
      auto reply = '\1' + answers[command] + std::string(14, '\0');
      reply.at(spoiled) |= '\x80';
      return std::vector<std::string>{"\xFE", reply};
    };
    auto probe = ezo_on(wire, EzoCircuit::oxygen, true);
    EXPECT_EQ(measure(probe, {28, 0}, 0s).values[Quantity::oxygen], 6.94) << spoiled;
  }
  answers["R"] = "6.\xFF\xFF";  // The circuit let go of the bus in mid-reply.
  EXPECT_EQ(read_i2c(EzoCircuit::oxygen, {28, 0}).values[Quantity::oxygen], std::nullopt);
}

TEST_F(EzoTest, OxygenNeedsATemperatureThatWasOnceReal) {
  answers["T,?"] = "?T,20.00";
  EXPECT_THAT(read_uart(EzoCircuit::oxygen).faults.at(0).reason, HasSubstr("no water temperature"));
  answers["T,?"] = "?T,28.50";
  EXPECT_EQ(read_uart(EzoCircuit::oxygen).values[Quantity::oxygen], 6.94);
  EXPECT_THAT(wire.written, testing::Not(Contains(testing::StartsWith("T,2"))));
}

TEST_F(EzoTest, TemperatureScalesAndTheMissingProbe) {
  answers = {{"i", "?i,RTD,2.10"}, {"S,?", "?S,f"}, {"R", "77.000"}};
  EXPECT_EQ(read_i2c(EzoCircuit::temperature).values[Quantity::temperature], 25);
  answers["S,?"] = "?S,k";
  answers["R"] = "298.150";
  EXPECT_EQ(read_i2c(EzoCircuit::temperature).values[Quantity::temperature], 25);
  answers["R"] = "-1023.000";
  EXPECT_THAT(read_i2c(EzoCircuit::temperature).faults.at(0).reason, HasSubstr("no probe"));
}

TEST_F(EzoTest, SwappedCablesDoNotTurnOxygenIntoPh) {
  EXPECT_THAT(read_uart(EzoCircuit::ph).faults.at(0).reason, HasSubstr("says it is \"do\""));
}

TEST(Ds18b20, ErrorPatternsAreFaults) {
  const auto parse = [](const std::string& bytes, const std::string& verdict, int milli) {
    return parse_w1_slave(fmt::format("{0} : crc={1} {2}\n{0} t={3}\n", bytes, bytes.substr(24), verdict, milli));
  };
  EXPECT_EQ(parse("88 01 4b 46 7f ff 08 10 76", "YES", 24500).value(), 24.5);
  EXPECT_THAT(parse("88 01 4b 46 7f ff 08 10 76", "NO", 24500).error().message, HasSubstr("checksum"));
  EXPECT_THAT(parse("50 05 4b 46 7f ff 0c 10 1c", "YES", 85000).error().message, HasSubstr("power-on"));
  EXPECT_THAT(parse("ff 07 4b 46 7f ff 01 10 2f", "YES", 127937).error().message, HasSubstr("too little power"));
  EXPECT_THAT(parse("00 00 00 00 00 00 00 00 00", "YES", 0).error().message, HasSubstr("held low"));
  EXPECT_FALSE(parse_w1_slave(""));
}

}  // namespace
}  // namespace pondwatch::test
