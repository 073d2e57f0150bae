#include <fmt/format.h>
#include <gtest/gtest.h>

#include "service/farm/records/typed_values.hpp"

namespace pondwatch {
namespace {

TEST(LabRecordInMemory, KeepsEveryWaterValueButFewOthers) {
  record::Lab lab;
  lab.values = {{"TAN", 0.4}, {"ph", 7.9}};
  for (int number = 0; number < 50; ++number) lab.values[fmt::format("algae_{}", number)] = number;
  StoredRecord whole;
  whole.record.body = lab;

  const auto slim = slimmed(whole);

  EXPECT_EQ(std::get<record::Lab>(slim.record.body).values.size(), 6U);
  const auto values = read_lab_values(std::get<record::Lab>(slim.record.body)).values;
  EXPECT_EQ(values[Quantity::total_ammonia], 0.4);
  EXPECT_EQ(values[Quantity::ph], 7.9);
}

}  // namespace
}  // namespace pondwatch
