#include "tests/service/files/fixtures.hpp"

namespace pondwatch::test {
namespace {

// A hand meter carried past three ponds, at dawn and in the afternoon.
std::string two_rounds(std::string_view heading, std::array<std::string_view, 3> labels = {"P1", "P2", "P3"}) {
  return fmt::format(
      "time,{0},do\n2026-03-14 05:00,{1},6.1\n2026-03-14 05:07,{2},2.4\n2026-03-14 05:15,{3},5\n"
      "2026-03-14 15:00,{1},9.3\n2026-03-14 15:06,{2},7.2\n2026-03-14 15:13,{3},8\n",
      heading, labels[0], labels[1], labels[2]);
}

// A row every 10 minutes, with the label and the oxygen of each.
template <class Cells>
std::string every_ten_minutes(std::string_view heading, Cells cells) {
  auto text = fmt::format("time,{},do\n", heading);
  for (int row = 0; row < 60; ++row) text += fmt::format("{},{}\n", 1773468000 + 600 * row, cells(row));
  return text;
}

TEST(PondsInFiles, TakesOnePondsRowsWhateverTheColumnIsCalled) {
  for (const auto* heading :
       {"pond", "Site Name", "Station", "Cage no.", "Raceway", "Estanque", "Nama kolam", "塘号", "Ao", "Allas", "x"}) {
    const auto text = two_rounds(heading);
    EXPECT_EQ(readings(text, {.pond = "p1"}), "05:00 - 6.1 -|15:00 - 9.3 -") << heading;
    EXPECT_THAT(account(text, {.pond = "p1"}),
                AllOf(HasSubstr("4 rows of other ponds: \"P2\", \"P3\""), HasSubstr("2 used; 4 left out")));
    EXPECT_THAT(readings(text, {.pond = "north"}),
                AllOf(HasSubstr(heading), HasSubstr("several ponds"), HasSubstr("--rows-of")));
    EXPECT_EQ(must(try_water_log(text, {.columns = {"pond="}})).rows.size(), 6U);
  }
  EXPECT_EQ(readings(two_rounds("unit", {"11", "12", "13"}), {.pond = "12"}), "05:07 - 2.4 -|15:06 - 7.2 -");
}

TEST(PondsInFiles, KnowsAPondsColumnByItsNameAlone) {
  for (const auto* heading :
       {"N° Piscina", "Número de estanque", "Số ao", "塘口", "Fish pond", "Pond/Tank", "Station ID"}) {
    EXPECT_EQ(readings(fmt::format("time,{},do\n2026-03-14 06:00,1,4\n2026-03-14 09:00,2,5\n", heading), {.pond = "2"}),
              "09:00 - 5 -");
  }
  EXPECT_EQ(readings("time,Pond level,do\n2026-03-14 06:00,1,4\n2026-03-14 09:00,2,5\n"), "06:00 - 4 -|09:00 - 5 -");
  EXPECT_THAT(readings("time,pond,do\n2026-03-14 06:00,p2,4\n", {.pond = "p1", .pond_was_chosen = true}),
              HasSubstr("names only \"p2\""));
  EXPECT_THAT(readings("time,site,do\n2026-03-14 06:00,,4\n2026-03-14 09:00,p2,5\n", {.pond = "p1"}),
              HasSubstr("names no pond"));
}

TEST(PondsInFiles, SeesLoggersThatTakeTurnsOrShareTheirTimes) {
  const auto turns = every_ten_minutes("device", [](int row) { return row % 2 == 0 ? "a41,6.1" : "b07,6.2"; });
  const auto rare = every_ten_minutes("device", [](int row) { return row % 6 == 0 ? "a41,2.5" : "b07,6.2"; });
  const auto numbered = every_ten_minutes("node", [](int row) { return row % 2 == 0 ? "1,3.1" : "2,6.2"; });
  const auto* sorted =
      "time,dev,do\n2026-03-14 06:00,a,4\n2026-03-14 07:00,a,4.1\n2026-03-14 06:00,b,4.2\n2026-03-14 07:00,b,4.3\n";
  for (const auto& text : {turns, rare, numbered, std::string(sorted)}) {
    EXPECT_THAT(readings(text), AllOf(HasSubstr("column 2"), HasSubstr("several ponds"))) << text;
  }
}

TEST(PondsInFiles, StopsWhereTimesClashAndNothingSaysWhy) {
  const auto* repeated =
      "time,do\n2026-03-14 06:00,6\n2026-03-14 06:00,2\n2026-03-14 07:00,6.1\n2026-03-14 07:00,2.2\n";
  const auto* joined =
      "time,do\n2026-03-14 06:00,6\n2026-03-14 06:10,6.1\n2026-03-14 06:20,6\n"
      "2026-03-14 06:01,2\n2026-03-14 06:11,2.1\n2026-03-14 06:21,2\n";
  const auto* blocks =
      "Pond 1\ntime,do\n2026-03-14 06:00,4\n2026-03-14 16:00,9\n2026-03-15 06:00,4\n"
      "Pond 2\ntime,do\n2026-03-14 06:10,4.2\n2026-03-14 16:10,8\n2026-03-15 06:10,3\n";
  for (const auto* text : {repeated, joined, blocks})
    EXPECT_THAT(readings(text), HasSubstr("as several ponds would")) << text;
  EXPECT_EQ(readings(repeated, {.columns = {"pond="}}), "06:00 - 6 -|07:00 - 6.1 -");
  // A spreadsheet has cut off the seconds.
  EXPECT_EQ(readings("time,do\n2026-03-14 06:00,6\n2026-03-14 06:00,6.1\n2026-03-14 06:01,6.1\n2026-03-14 06:01,6.2\n"),
            "06:00 - 6 -|06:01 - 6.1 -");
}

TEST(PondsInFiles, TakesNoCounterShiftOrProbeForAPond) {
  const auto oxygen = [](int row) { return 4 + 0.05 * row; };
  for (const auto& text : {
           every_ten_minutes(
               "by", [&](int row) { return fmt::format("{},{:g}", row % 2 == 0 ? "Ana" : "Luis", oxygen(row)); }),
           every_ten_minutes("frame", [&](int row) { return fmt::format("{},{:g}", row % 4, oxygen(row)); }),
           every_ten_minutes(
               "aerator",
               [&](int row) { return fmt::format("{},{:g}", row / 6 % 2 == 0 ? "on" : "off", oxygen(row)); }),
           every_ten_minutes("serial",
                             [&](int row) { return fmt::format("{},{:g}", row < 30 ? "old" : "new", oxygen(row)); }),
       }) {
    EXPECT_THAT(account(text), HasSubstr("60 used; 0 left out")) << text;
  }
  EXPECT_THAT(account("time,shift,do\n2026-03-14 06:00,am,3\n2026-03-14 16:00,pm,9\n2026-03-15 "
                      "06:00,am,3.2\n2026-03-15 16:00,pm,8\n"),
              HasSubstr("4 used"));
  EXPECT_EQ(
      readings("time,probe,temp,do,ph\n2026-03-14 06:00,a,25,4,\n2026-03-14 06:00,b,26,,8\n2026-03-14 06:10,a,25,5,\n"
               "2026-03-14 06:10,b,26,,8\n"),
      "06:00 25 4 8|06:10 25 5 8");
}

TEST(PondsInFiles, LosesNoRowOfAPondToItsSpellingOrAMergedCell) {
  const std::string text =
      "time,Pond No.,do\n2026-03-14 06:00,Peña 1,4.5\n2026-03-14 06:10,PEÑA 1.,2.7\n2026-03-14 06:20,Pen\u0303a  1,4\n";
  const auto* all = "06:00 - 4.5 -|06:10 - 2.7 -|06:20 - 4 -";
  EXPECT_EQ(readings(text, {.pond = "p9"}), all);
  EXPECT_EQ(readings(text + "2026-03-14 06:00,Peña 2,9\n", {.pond = "peña-1"}), all);
  EXPECT_THAT(readings(text + "2026-03-14 06:00,Peña 2,9\n2026-03-14 08:00,,3\n", {.pond = "peña-1"}),
              AllOf(HasSubstr("row 6"), HasSubstr("names no pond")));
}

TEST(PondsInFiles, ASiteMayHoldSeveralCagesAndSitesMayShareACagesName) {
  const std::string text = "time,site,cage,do\n2026-03-14 06:00,Bay,1,4\n2026-03-14 06:00,Bay,2,5\n";
  EXPECT_EQ(readings(text, {.pond = "2"}), "06:00 - 5 -");
  EXPECT_THAT(readings(text, {.pond = "bay"}), HasSubstr("\"cage\" names several ponds"));
  const auto two_sites = text + "2026-03-14 07:00,Loch,2,6\n";
  EXPECT_THAT(readings(two_sites, {.pond = "2"}),
              AllOf(HasSubstr("\"site\" names several places"), HasSubstr("--column pond=3")));
  EXPECT_EQ(readings(two_sites, {.columns = {"pond=3"}, .pond = "2"}), "06:00 - 5 -|07:00 - 6 -");
}

}  // namespace
}  // namespace pondwatch::test
