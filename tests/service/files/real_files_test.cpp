#include "service/workbench/tables/feed_log.hpp"
#include "tests/service/files/fixtures.hpp"

namespace pondwatch::test {
namespace {

TEST(RealFiles, LoggersExportsStartWithTheirKnownRows) {
  PONDWATCH_NEED_DATA("exports");
  const auto expect = [](const Path& name, std::size_t rows, std::string_view first) {
    const auto log =
        must(read_water_log(data_path("exports" / name), {.default_zone = must(Zone::find("Europe/Berlin"))}));
    EXPECT_EQ(log.rows.size(), rows) << name;
    EXPECT_EQ(shown(log.rows.front()), first);
  };
  expect("lorawan_buoy.csv", 207, "2021-11-27T18:26:59.955Z 32.348 15.37 6.356");
  expect("minidot.txt", 145, "2022-03-01T23:39:00Z 7.477 10.468 -");
  expect("winsitu_aquatroll.csv", 124, "2016-05-23T13:31:50Z 21.989 7.625 -");
  expect("hobo_u26_zh.csv", 332, "2024-04-08T04:00:00Z 25.86 7.69 -");
}

TEST(RealFiles, UnquotedDecimalCommasAreRefusedEvenWithNamedColumns) {
  PONDWATCH_NEED_DATA("exports");
  EXPECT_THAT(
      refusal(read_water_log(data_path("exports/thingspeak_broken.csv"), {.columns = {"temperature_c=field3"}})),
      HasSubstr("decimal commas"));
}

TEST(RealFiles, AFaultyUnitsFaultsAreCounted) {
  PONDWATCH_NEED_DATA("faulty");
  const auto log = must(read_water_log(data_path("faulty/taiwan_unit_a13.csv")));
  EXPECT_EQ(shown(log.rows.at(1)), "2021-04-28T12:01:34Z 22.24 6.91 7.96");
  EXPECT_EQ(log.kept_out.all_zero_rows, 51U);
  EXPECT_EQ(log.kept_out.other_resets, 119U);
  EXPECT_EQ(log.kept_out.too_high[Quantity::ph], 614U);
  EXPECT_EQ(log.kept_out.repeated_times, 463U);
}

TEST(RealFiles, PondAndFeedLogsNeedNoOptions) {
  PONDWATCH_NEED_DATA("ponds");
  PONDWATCH_NEED_DATA("feed");
  const auto indian = must(read_water_log(data_path("ponds/test/319c1ff7.csv")));
  EXPECT_EQ(shown(indian.rows.front()), "2025-12-13T20:45:00Z 24.9 6.51 8.75");
  EXPECT_EQ(indian.zone.name(), "Asia/Kolkata");
  EXPECT_EQ(shown(must(read_water_log(data_path("ponds/healthy_saline_pond.csv"))).rows.front()),
            "2024-10-06T13:25:00Z 20.6327 9.60308 8.11839");
  EXPECT_EQ(must(read_feed_log(data_path("feed/broodstock_meals.csv"))).rows.size(), 5877U);
  EXPECT_TRUE(read_feed_log(data_path("feed/ecuador_daily.csv")));
}

}  // namespace
}  // namespace pondwatch::test
