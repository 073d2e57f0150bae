#include <gtest/gtest.h>

#include "proto/base/base64.hpp"
#include "proto/base/controls.hpp"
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
  EXPECT_EQ(nesting.texts, 4U);
  EXPECT_EQ(measure_json_nesting(R"({"a":[1,2],"b":",,"})").values, 4U);
}

TEST(Controls, WhatATerminalWouldObeyIsEscapedAndNothingElse) {
  EXPECT_EQ(escape_controls("a\x1b[2J\x7f\xc2\x80\xc2\x9b\xc2\x9f"), R"(a\u001b[2J\u007f\u0080\u009b\u009f)");
  EXPECT_EQ(escape_controls("\x9b"), R"(\u009b)") << "a stray byte";
  for (const char last : {'\xaa', '\xae'})
    EXPECT_EQ(escape_controls(std::string("\xe2\x80") + last).find("\\u202"), 0U);
  for (const char last : {'\xa6', '\xa9'})
    EXPECT_EQ(escape_controls(std::string("\xe2\x81") + last).find("\\u206"), 0U);
  constexpr std::string_view harmless = "池塘 بركة Û 28 °C\t\r\n\xe9";
  EXPECT_EQ(escape_controls(harmless), harmless);
}

}  // namespace
}  // namespace pondwatch
