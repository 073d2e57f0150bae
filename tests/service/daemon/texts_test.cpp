#include "service/text/texts.hpp"

#include <gtest/gtest.h>

#include <set>

#include "proto/base/strings.hpp"

namespace pondwatch {
namespace {

std::set<std::string_view> placeholders_in(std::string_view text) {
  std::set<std::string_view> names;
  for (const auto part : split(text, '{')) {
    if (const auto end = part.find('}'); end != std::string_view::npos) names.insert(part.substr(0, end));
  }
  return names;
}

}  // namespace

TEST(Languages, HaveTheSameStringsWithTheSamePlaceholders) {
  const auto& chinese = Texts::in("zh").catalogue();
  EXPECT_EQ(Texts::in("en").catalogue().size(), chinese.size());
  for (const auto& [key, text] : Texts::in("en").catalogue()) {
    ASSERT_TRUE(chinese.contains(key)) << key;
    EXPECT_EQ(placeholders_in(text), placeholders_in(chinese.at(key))) << key;
  }
}

TEST(Languages, InsertedTextIsNotExpandedAgain) {
  EXPECT_EQ(Texts::in("en")("alerts.water.recovered", {{"pond", "{value}"}, {"quantity", "pH"}, {"value", "8"}}),
            "Pond {value}: pH is back to normal at 8.");
}

}  // namespace pondwatch
