// What has to follow a new row in the table of quantities.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "proto/base/strings.hpp"
#include "proto/codec/messages.hpp"
#include "proto/devices/units.hpp"
#include "tests/support/support.hpp"

namespace pondwatch::test {

TEST(Quantities, AreInTheSchemasWithTheirRanges) {
  const auto telemetry = nlohmann::json::parse(contents("proto/schemas/telemetry.json"));
  const auto common = nlohmann::json::parse(contents("proto/schemas/common.json"));
  nlohmann::json measured;
  nlohmann::json derived;
  for (const auto& row : quantity_table) {
    (is_measured(row.quantity) ? measured : derived).push_back(row.name);
    if (!is_measured(row.quantity)) continue;
    const auto& property = telemetry.at("properties").at(std::string(row.name));
    EXPECT_EQ(property.at(possible(row.quantity, row.least) ? "minimum" : "exclusiveMinimum"), row.least) << row.name;
    EXPECT_EQ(property.at(possible(row.quantity, row.most) ? "maximum" : "exclusiveMaximum"), row.most) << row.name;
  }
  EXPECT_EQ(telemetry.at("definitions").at("measured").at("enum").dump(), measured.dump());
  EXPECT_EQ(common.at("definitions").at("quantity").at("anyOf").at(1).at("enum").dump(), derived.dump());
}

TEST(Quantities, HaveANameInEveryLanguage) {
  for (const auto* language : {"en", "zh"}) {
    const auto strings = nlohmann::json::parse(contents(fmt::format("service/text/strings/common.{}.json", language)));
    for (const auto& row : quantity_table) EXPECT_TRUE(strings.contains(std::string(row.name))) << row.name;
  }
}

TEST(Quantities, AreRecognisedByEveryAliasAndHaveAKnownUnit) {
  for (const auto quantity : measured_quantities) {
    const auto& row = facts(quantity);
    for (const auto alias : split(row.aliases, ',')) {
      EXPECT_EQ(sources::recognise(alias), sources::Meaning{quantity}) << alias;
    }
    if (row.unit.empty()) continue;
    EXPECT_EQ(sources::to_standard(quantity, sources::parse_unit(quantity, row.unit).value(), 7), 7) << row.name;
  }
  for (const auto* field : {"ldo", "odo", "tmp", "sal", "no2", "do_umol", "氧", "气温"}) {
    EXPECT_EQ(sources::recognise(field), std::nullopt) << field;
  }
}

TEST(Quantities, CanBeSentAndCalibratedOverTheirWholeRange) {
  for (const auto quantity : measured_quantities) {
    const double high = facts(quantity).most - 1;
    Reading reading;
    reading.values[quantity] = high;
    EXPECT_EQ(must(decode_reading(encode(reading))), reading);
    const Record record{.id = "c", .body = record::Calibration{"probe", quantity, {{high, high}}}};
    EXPECT_EQ(must(decode_record(encode(record))), record);
  }
}

}  // namespace pondwatch::test
