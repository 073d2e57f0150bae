#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "proto/settings/farm.hpp"

namespace pondwatch {
namespace {

using testing::AllOf;
using testing::HasSubstr;

Result<FarmSettings> farm_from(std::string_view rest) {
  const auto root = PONDWATCH_TRY(Section::parse(fmt::format("[farm]\nid = \"f\"\n{}", rest), "/srv/farm.toml"));
  auto farm = read_farm_settings(root);
  PONDWATCH_TRY(root.finish());
  return farm;
}

std::string settings_error(std::string_view rest) {
  const auto farm = farm_from(rest);
  return farm || !farm.error().bad_input ? "" : farm.error().message;
}

constexpr std::string_view shrimp_pond = "[[ponds]]\nid = \"p1\"\nspecies = \"whiteleg_shrimp\"\n";

}  // namespace

TEST(Settings, AnUnknownKeyGivesItsLineAndTheNearestValidOne) {
  EXPECT_THAT(settings_error("timezon = \"UTC\""), AllOf(HasSubstr("line 3"), HasSubstr("\"timezone\"")));
  EXPECT_THAT(settings_error("[[ponds]]\nid = \"p1\"\nspecis = \"x\""),
              AllOf(HasSubstr("line 5"), HasSubstr("\"species\"")));
}

TEST(Settings, WrongValuesAreNamed) {
  EXPECT_THAT(settings_error("timezone = \"Mars/Olympus\""), HasSubstr("unknown time zone"));
  EXPECT_THAT(settings_error("[[ponds]]\nid = \"a/b\"\nspecies = \"nile_tilapia\""), HasSubstr("ponds.id"));
  EXPECT_THAT(settings_error(fmt::format("{0}{0}", shrimp_pond)), HasSubstr("earlier pond"));
  EXPECT_THAT(settings_error(fmt::format("{}meals = [\"6 pm\"]", shrimp_pond)), HasSubstr("time of day"));
  EXPECT_THAT(settings_error(fmt::format("{}bands.do_mg_l.under = [3, 4, 5]", shrimp_pond)), HasSubstr("falling"));
  EXPECT_THAT(settings_error(fmt::format("{}bands.do_mg_l.under = [70, 60, 50]", shrimp_pond)), HasSubstr("unit"));
  EXPECT_THAT(settings_error("id = "), HasSubstr("line 3"));
}

TEST(Settings, BandsAreEditedPerSpeciesThenPerPond) {
  const auto farm = farm_from(R"(
    [species.barramundi]
    like = "nile_tilapia"
    bands.do_mg_l.under = [6, 5, 4]
    feed_table = [[10, 5], [100, 3]]
    [[ponds]]
    id = "p1"
    species = "barramundi"
    meals = ["18:00", "6:00:30"]
    bands.ph.over = []
  )");
  ASSERT_TRUE(farm) << farm.error().message;
  const auto& pond = *farm->find("p1");
  EXPECT_EQ(pond.species.bands[Quantity::oxygen].level(3.9), Level::severe);
  EXPECT_EQ(pond.species.bands[Quantity::ph].level(11), Level::none);
  EXPECT_EQ(pond.species.bands[Quantity::ph].level(4), Level::severe);
  EXPECT_EQ(pond.species.feed_table.percent_per_day(55), 4);
  EXPECT_EQ(pond.programme.at(0).meals, (std::vector<MealTime>{{6h + 30s, 0ms, 0.5}, {18h, 0ms, 0.5}}));
  EXPECT_EQ(farm->data_dir, "/srv/data");
}

}  // namespace pondwatch
