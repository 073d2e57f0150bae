#include <gtest/gtest.h>

#include "proto/base/base64.hpp"
#include "proto/base/json_nesting.hpp"

namespace pondwatch {
namespace {

TEST(Base64, MatchesTheExamplesOfRfc4648) {
  for (const auto& [bytes, text] : {std::pair{"", ""}, {"f", "Zg=="}, {"fo", "Zm8="}, {"foobar", "Zm9vYmFy"}}) {
    EXPECT_EQ(to_base64(bytes), text);
    EXPECT_EQ(from_base64(text), bytes);
  }
  EXPECT_EQ(from_base64("APv/"), std::string("\0\xfb\xff", 3));
  for (const auto* text : {"Zg", "Zg==!", "Z g==", "APv_"}) EXPECT_EQ(from_base64(text), std::nullopt) << text;
}

TEST(JsonNestingTest, CountsBracketsOutsideStringsOnly) {
  const auto nesting = measure_json_nesting(R"({"a":[[1],[2]],"b":"[[\"[[","c\\":{}})");
  EXPECT_EQ(nesting.depth, 3);
  EXPECT_EQ(nesting.containers, 5U);
  EXPECT_EQ(measure_json_nesting("[[\"[\\").depth, 2) << "cut short inside an escape";
}

}  // namespace
}  // namespace pondwatch
