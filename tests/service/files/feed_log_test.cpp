#include "service/workbench/tables/feed_log.hpp"

#include "tests/service/files/fixtures.hpp"

namespace pondwatch::test {
namespace {

// "2026-03-14T00:00:00Z A 900 12 4200" for each row, joined by '|'; or why the log is refused.
std::string feed_rows(std::string_view text, const ReadOptions& options = {}) {
  const auto log = read_feed_log(table_of(text), options);
  if (!log) return refusal(log);
  std::vector<std::string> rows;
  for (const auto& [pond, row] : log->rows) {
    rows.push_back(fmt::format("{} {} {:g} {:g} {:g}", rfc3339(row.time), pond, row.count, row.mean_weight_g,
                               row.feed_g.value_or(-1)));
  }
  return fmt::format("{}", fmt::join(rows, "|"));
}

TEST(FeedLog, GivesARowForEachInputRow) {
  const auto log =
      must(read_feed_log(table_of("Time;Pond;Count;Mean weight (g);Feed (g);do_mg_l\n"
                                  "14.03.2026 06:00;B;1000;10,5;0;-1\n13.03.2026 18:00;A;900;;;4,5\n")));
  ASSERT_EQ(log.rows.size(), 2U);
  EXPECT_EQ(log.rows[0].pond, "B");
  EXPECT_EQ(log.rows[0].intake.mean_weight_g, 10.5);
  EXPECT_EQ(log.rows[0].intake.feed_g, 0.0);
  EXPECT_EQ(log.rows[0].intake.do_mg_l, std::nullopt);
  EXPECT_EQ(rfc3339(log.rows[1].intake.time), "2026-03-13T18:00:00Z");
  EXPECT_EQ(log.rows[1].intake.feed_g, std::nullopt);
  EXPECT_EQ(log.rows[1].intake.do_mg_l, 4.5);
}

TEST(FeedLog, ReadsItsColumnsUnderTheirUsualNamesAndUnits) {
  const auto* expected = "2026-03-14T00:00:00Z A 900 12 4200";
  for (const auto* text : {"date,tank,count,mean_weight_g,feed_g\n2026-03-14,A,900,12,4200\n",
                           "date,Cage no.,count,mean_weight_kg,feed_kg\n2026-03-14,A,900,0.012,4.2\n",
                           "Date,Site,Raceway,Population,ABW (g),Feed (kg/day)\n2026-03-14,Farm,A,900,12,4.2\n",
                           "date,pond,count,weight,feed\n2026-03-14,A,900,12 g,4.2 kg\n",
                           "date,pond,count,weight,feed\n,,,(g),(kg)\n2026-03-14,A,900,12,4.2\n",
                           "日期,塘号,尾数,均重（克）,投喂量（斤）\n2026-03-14,A,900,12,8.4\n"}) {
    EXPECT_EQ(feed_rows(text), expected) << text;
    EXPECT_TRUE(is_feed_log(table_of(text), {})) << text;
  }
  const auto* named = "date,pond,count,mean_weight_g,given_kg\n2026-03-14,A,900,12,4.2\n";
  EXPECT_EQ(feed_rows(named, {.columns = {"feed_g=given_kg"}}), expected);
  const auto* bare = "date,pond,count,mean_weight_g,feed\n2026-03-14,A,900,12,4.2\n";
  EXPECT_THAT(feed_rows(bare), HasSubstr("--unit feed_g=kg"));
  EXPECT_EQ(feed_rows(bare, {.units = {"feed_g=kg"}}), expected);
}

TEST(FeedLog, CountsDaysFromTheStocking) {
  const std::string head = "DOC,time,pond,count,mean_weight_g,feed_g\n";
  const auto* days = "31,06:00,A,9,12,40\n32,18:00,A,9,12,\n";
  EXPECT_EQ(feed_rows(head + days, {.stocked = "2026-03-01"}),
            "2026-03-31T06:00:00Z A 9 12 40|2026-04-01T18:00:00Z A 9 12 -1");
  EXPECT_EQ(feed_rows(head + "0,06:00,A,9,12,40\n", {.stocked = "2026-03-01"}), "2026-03-01T06:00:00Z A 9 12 40");
  const auto undated =
      must(read_feed_log(table_of("day,pond,count,mean_weight_g,feed_g\n61,A,9,12,40\n64,A,9,12,40\n")));
  EXPECT_TRUE(undated.undated);
  EXPECT_EQ(undated.rows[1].intake.time - undated.rows[0].intake.time, 72h);
  EXPECT_THAT(feed_rows(head + days + days), HasSubstr("row 4: pond \"A\" comes to this day a second time"));
  EXPECT_EQ(feed_rows("day,date,pond,count,mean_weight_g,feed_g\n61,2026-03-14,A,9,12,40\n"),
            "2026-03-14T00:00:00Z A 9 12 40");
}

TEST(FeedLog, NamesASpreadsheetsErrorAndStopsAtASlip) {
  const std::string head = "date,pond,count,mean_weight_g,feed_g\n2026-03-14,A,9,";
  EXPECT_THAT(must(read_feed_log(table_of(head + "#DIV/0!,40\n"))).description,
              Contains(HasSubstr("\"#DIV/0!\" in row 2")));
  for (const auto* slip : {"4..5", "4O", "about 40"}) {
    EXPECT_THAT(feed_rows(head + "12," + slip + "\n"), HasSubstr("row 2, column \"feed_g\"")) << slip;
  }
  EXPECT_THAT(feed_rows("date,pond,count,mean_weight_g,feed_g\n2026-03-14,A,100.000,12,40\n"), HasSubstr("thousands"));
  for (const auto* rate : {"Feed (kg/ha)", "Feed (g/kg)", "Feed (25 kg bags)"}) {
    EXPECT_THAT(feed_rows(fmt::format("date,pond,count,mean_weight_g,{}\n2026-03-14,A,9,12,4\n", rate)),
                HasSubstr("is a rate"));
  }
  EXPECT_THAT(feed_rows(head + "12,-5\n"), HasSubstr("\"-5\" is negative"));
}

TEST(FeedLog, IsOfOnePondOnlyIfNoColumnCouldTellPondsApart) {
  EXPECT_EQ(feed_rows("date,count,mean_weight_g,feed_g\n2026-03-14,9,12,40\n", {.pond = "p1"}),
            "2026-03-14T00:00:00Z p1 9 12 40");
  const auto* two = "date,unit,count,mean_weight_g,feed_g\n2026-03-14,A,9,12,40\n2026-03-14,B,9,12,50\n";
  EXPECT_THAT(feed_rows(two), AllOf(HasSubstr("\"unit\""), HasSubstr("--column pond=NAME")));
  EXPECT_THAT(feed_rows(two, {.columns = {"pond=unit"}}), HasSubstr("B 9 12 50"));
}

}  // namespace
}  // namespace pondwatch::test
