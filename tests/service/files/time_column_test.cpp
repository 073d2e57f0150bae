#include "service/workbench/tables/time_column.hpp"

#include "proto/base/strings.hpp"
#include "tests/service/files/fixtures.hpp"

namespace pondwatch::test {
namespace {

// The column's times, or why it is refused. `cells` and the result are joined by '|'.
std::string times_read(std::string_view cells, const ReadOptions& options = {}, std::string_view heading = "time") {
  auto text = fmt::format("\"{}\",n\n", heading);
  for (const auto cell : split(cells, '|')) text += fmt::format("\"{}\",1\n", cell);
  const auto column = read_times(table_of(text), 0, options);
  if (!column) return refusal(column);
  std::string times;
  for (const auto& time : column->times) times += (times.empty() ? "" : "|") + (time ? rfc3339(*time) : "-");
  return times;
}

TEST(TimeColumn, ReadsOneMomentInManySpellings) {
  for (const auto* cell : {"2024-01-31T15:04:00Z",
                           "2024-01-31 15:04",
                           "2024-01-31 15:04:00,000",
                           "2024-01-31 15:04 PM",
                           "2024-01-31T16:04:00+01:00[Europe/Paris]",
                           "2024-01-31T20:34:00+05:30",
                           "2024-01-31 10:04:00 -0500",
                           "2024-01-31 23:04:00 +0800 CST",
                           "2024-01-31 16:04:00 CET",
                           "2024-01-31 15:04:00 UTC",
                           "2024/1/31 15:04:00.000",
                           "31/01/2024 15:04",
                           "1/31/2024 3:04 PM",
                           "1/31/24 03:04:00 p.m.",
                           "31.01.2024 15.04",
                           "31-Jan-24 15:04",
                           "January 31st, 2024 at 3:04pm",
                           "Wed, 31 Jan 2024 15:04:00 GMT",
                           "15:04 31/01/2024",
                           "20240131T150400Z",
                           "20240131150400",
                           "2024年1月31日 下午3時04分00秒",
                           "2024/1/31 下午 03:04:00",
                           "31-ene-24 15:04",
                           "miércoles, 31 de enero de 2024 3:04 p. m.",
                           "31 Ene. 2024 15:04",
                           "Rabu, 31 Januari 2024 pukul 15.04",
                           "ngày 31 tháng 01 năm 2024 3:04 CH",
                           "31-Thg1-24 15:04",
                           "31-1月-24 15:04",
                           "31 一月 2024 15:04",
                           "1706713440",
                           "1706713440000",
                           "1706713440000000000",
                           "1.70671344e9",
                           "45322.627777778"}) {
    EXPECT_EQ(times_read(cell), "2024-01-31T15:04:00Z") << cell;
  }
  EXPECT_EQ(times_read("2024-01-31 12:00 AM|2024-01-31 12:00 PM|2024-01-31 24:00||2024-02-02"),
            "2024-01-31T00:00:00Z|2024-01-31T12:00:00Z|2024-02-01T00:00:00Z|-|2024-02-02T00:00:00Z");
  EXPECT_EQ(times_read("2024-01-31T15:04:00.955592249Z"), "2024-01-31T15:04:00.955Z");
}

TEST(TimeColumn, KnowsEveryMonthInEveryLanguage) {
  const auto months = [](std::string_view names) {
    std::string cells;
    for (const auto name : split(names, ',')) cells += fmt::format("{}14 {} 2025", cells.empty() ? "" : "|", name);
    return times_read(cells);
  };
  const auto english = months("Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sept,Oct,Nov,Dec");
  EXPECT_THAT(english, testing::EndsWith("2025-11-14T00:00:00Z|2025-12-14T00:00:00Z"));
  for (const auto* names :
       {"ene,feb,mar,abr,may,jun,jul,ago,set,oct,nov,dic", "Jan,Feb,Mar,Apr,Mei,Jun,Jul,Agt,Sep,Okt,Nov,Des",
        "JAN,FEV,MARÇO,ABR,MAI,JUN,JUL,AGO,SET,OUT,NOV,DEZ",
        "thg 1,thg 2,thg 3,thg 4,thg 5,thg 6,thg 7,thg 8,thg 9,thg 10,thg 11,thg 12",
        "一月,二月,三月,四月,五月,六月,七月,八月,九月,十月,十一月,十二月"}) {
    EXPECT_EQ(months(names), english) << names;
  }
  EXPECT_EQ(times_read("mar, 14 ene 2025|Mar 14, 2025"), "2025-01-14T00:00:00Z|2025-03-14T00:00:00Z");
}

TEST(TimeColumn, RefusesWhatIsNoTime) {
  for (const auto* cell : {"2024-02-30 10:00", "2024-01-31 25:00", "2024-01-31 10:61", "2024-01-31 13:00 AM", "600",
                           "2024-01-31 10:00 XYZ", "yesterday", "13/13/2024", "10:00", "2024-01-31 1", "2024-01-31 123",
                           "2024-01-31 1.5", "2024-01-31 15:04:99"}) {
    EXPECT_THAT(times_read(cell), HasSubstr("row 2, column \"time\"")) << cell;
  }
  EXPECT_THAT(times_read("1.70671E+09|1.70671E+09"), HasSubstr("rounded"));
  EXPECT_THAT(times_read("45000|45600", {}, "Time (sec)"), HasSubstr("not a date"));
}

TEST(TimeColumn, SettlesDayAndMonthFromTheWholeFile) {
  EXPECT_EQ(times_read("04/08/2024|04/13/2024"), "2024-04-08T00:00:00Z|2024-04-13T00:00:00Z");
  EXPECT_EQ(times_read("04/08/2024|13/08/2024"), "2024-08-04T00:00:00Z|2024-08-13T00:00:00Z");
  EXPECT_EQ(times_read("14/12/25|15/12/25"), "2025-12-14T00:00:00Z|2025-12-15T00:00:00Z");
  EXPECT_THAT(times_read("25/12/14 1:00|25/12/14 2:00|25/12/14 3:00|25/12/15 1:00|25/12/15 2:00"),
              testing::StartsWith("2025-12-14T01"));
  EXPECT_THAT(times_read("04/08/2024|04/09/2024"), AllOf(HasSubstr("ambiguous"), HasSubstr("--date-format")));
  EXPECT_THAT(times_read("14/12/25 01:00"), HasSubstr("ambiguous"));
  EXPECT_THAT(times_read("2024-11-08|2024-12-08|13/08/2024", {.date_format = "dmy"}), HasSubstr("swapped"));
  EXPECT_THAT(times_read("2024-08-14|15/08/2024"), testing::EndsWith("2024-08-15T00:00:00Z"));
  EXPECT_THAT(times_read("13/08/2024|08/14/2024"), HasSubstr("row 3"));
  EXPECT_EQ(times_read("04/08/2024", {}, "Date (MM/DD/YYYY)"), "2024-04-08T00:00:00Z");
}

TEST(TimeColumn, TakesADateFormat) {
  for (const auto* format : {"dmy", "DD/MM/YYYY HH:mm", "%d/%m/%Y", "%d/%m/%Y %H:%M"}) {
    EXPECT_EQ(times_read("04/08/2024 10:30", {.date_format = format}), "2024-08-04T10:30:00Z") << format;
  }
  EXPECT_EQ(times_read("10h30 on 040824", {.date_format = "%Hh%M on %d%m%y"}), "2024-08-04T10:30:00Z");
  EXPECT_THAT(times_read("04/13/2024", {.date_format = "dmy"}), HasSubstr("day first"));
  EXPECT_THAT(times_read("04/13/2024", {.date_format = "french"}), HasSubstr("--date-format"));
}

TEST(TimeColumn, TakesTheZoneFromTheMostCertainSource) {
  const auto* noon = "2024-01-31 12:00";
  const ReadOptions in_lima{.default_zone = must(Zone::find("America/Lima"))};
  EXPECT_EQ(times_read(noon, in_lima), "2024-01-31T17:00:00Z");
  EXPECT_EQ(times_read(noon, in_lima, "Time (IST)"), "2024-01-31T06:30:00Z");
  EXPECT_EQ(times_read(noon, in_lima, "Time (Asia/Tokyo)"), "2024-01-31T03:00:00Z");
  EXPECT_EQ(times_read(noon, in_lima, "UTC_Date_&_Time"), "2024-01-31T12:00:00Z");
  EXPECT_EQ(times_read(noon, {.timezone = "Asia/Jerusalem"}, "Time (IST)"), "2024-01-31T10:00:00Z");
  EXPECT_EQ(times_read(noon, {.timezone = "Asia/Kolkata"}, "Date Time, GMT+08:00"), "2024-01-31T04:00:00Z");
  EXPECT_EQ(times_read(noon, {.timezone = "UTC-03:30"}), "2024-01-31T15:30:00Z");
  EXPECT_THAT(times_read(noon, {}, "Time (CST)"), HasSubstr("--timezone"));
  EXPECT_THAT(times_read(noon, {.timezone = "Mars/Gale"}), HasSubstr("unknown time zone"));
  EXPECT_EQ(must(read_times(table_of("time,n\n2024-01-31T12:00:00-05:00,1\n"), 0)).zone.name(), "Etc/GMT+5");
}

TEST(TimeColumn, FollowsDaylightSaving) {
  const ReadOptions berlin{.timezone = "Europe/Berlin"};
  EXPECT_EQ(times_read("2024-10-27 02:00|2024-10-27 02:30|2024-10-27 02:00|2024-10-27 02:30|2024-10-27 03:00", berlin),
            "2024-10-27T00:00:00Z|2024-10-27T00:30:00Z|2024-10-27T01:00:00Z|2024-10-27T01:30:00Z|2024-10-27T02:00:00Z");
  EXPECT_EQ(times_read("2024-10-27 03:00|2024-10-27 02:00|2024-10-27 02:00|2024-10-27 01:00", berlin),
            "2024-10-27T02:00:00Z|2024-10-27T01:00:00Z|2024-10-27T00:00:00Z|2024-10-26T23:00:00Z");
  EXPECT_EQ(times_read("2024-10-27 02:00|2024-10-27 02:15|2024-10-27 02:15", berlin),
            "2024-10-27T00:00:00Z|2024-10-27T00:15:00Z|2024-10-27T00:15:00Z");
  EXPECT_THAT(times_read("2024-03-31 02:00|2024-03-31 02:30", berlin), HasSubstr("daylight saving"));
}

}  // namespace
}  // namespace pondwatch::test
