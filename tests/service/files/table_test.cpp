#include "service/workbench/tables/table.hpp"

#include "tests/service/files/fixtures.hpp"

namespace pondwatch::test {
namespace {

using Cells = std::vector<std::optional<double>>;

std::string table_refusal(std::string_view text, const ReadOptions& options = {}) {
  return refusal(Table::parse(text, "log.csv", options));
}

TEST(Table, ReadsTheSameRowsHoweverTheyWereSaved) {
  for (const std::string_view text : {
           "site,year,tonnes\nNorth,2024,1.5\nSouth,2025,-2\n",
           "\uFEFFsite,year,tonnes\r\nNorth,2024,1.5\r\nSouth,2025,-2",
           "site,year,tonnes\rNorth,2024,1.5\rSouth,2025,-2\r",
           "Site ; YEAR ; Tonnes\nNorth; 2024; 1,5\n\n;;\nSouth; 2025; \u22122\n;;\n",
           "sep=;\nsite;year;tonnes\nNorth;2024;1.5\nSouth;2025;-2\n",
           "site\tyear\ttonnes\nNorth\t2024\t1.5\nSouth\t2025\t-2\n",
           "\"site\",\"year\",\"tonnes\"\n\"North\",\"2024\",\"1,5\"\n\"South\",\"2025\",\"-2\"\n",
           "Harvests, all sites\nExported,2026-01-02\nBy,Li\n\nsite,year,tonnes\nNorth,2024,1.5\nSouth,2025,-2\n",
           "Harvests,,\n,When,How much\nsite,year,tonnes\n,,(t)\nNorth,2024,1.5\nSouth,2025,-2\nTotal,,-0.5\n",
           "site,year,tonnes\nNorth,2024,1.5\nsite,year,tonnes\nSouth,2025,-2\nEnd of report\n",
           "site,year,tonnes\nNorth,2024,1.5,\nSouth,2025,-2,\n",
           "site,year,tonnes,note\nNorth,2024,1.5\nSouth,2025,-2\n",
           "V1,V2,V3\nsite,year,tonnes\nNorth,2024,1.5\nSouth,2025,-2\n",
           "site,year,tonnes\nNorth,2024,1.5\nSecond half,,\nTonnes,Site,Year\n-2,South,2025\n",
           "site,year,tonnes\nNorth,2024,1.5 tonnes\nSouth,2025,-2 tonnes\n",
           "site,year,tonnes\nNorth,2024,１．５\nSouth,2025,-2\nWest,20",
       }) {
    SCOPED_TRACE(text);
    const auto table = table_of(text);
    EXPECT_THAT(must(table.texts("site")), ElementsAre("North", "South"));
    EXPECT_EQ(must(table.numbers("year")), (Cells{2024, 2025}));
    EXPECT_EQ(must(table.numbers("tonnes")), (Cells{1.5, -2}));
  }
}

TEST(Table, KeepsQuotedSeparatorsAndLineBreaks) {
  const auto table = table_of("id,note\n1,\"a, \"\"b\"\"\nc\"\n2,5\" pipe\n");
  EXPECT_THAT(must(table.texts("note")), ElementsAre("a, \"b\"\nc", "5\" pipe"));
}

TEST(Table, OneLabelTypedInSeveralWaysIsOneLabel) {
  EXPECT_THAT(must(table_of("a,n\nNORTH,1\nNorth,2\nNorth,3\nNorth.,4\n2.0,5\nNA,6\nnone,7\n").texts("a")),
              ElementsAre("North", "North", "North", "North", "2", "", "none"));
}

TEST(Table, AccentsAndCapitalsOutsideAsciiDoNotSplitALabel) {
  EXPECT_THAT(must(table_of("a,n\nPeña 1,1\nPen\u0303a  1,2\nPEÑA 1,3\nPeña 1,4\nPena 1,5\n").texts("a")),
              ElementsAre("Peña 1", "Peña 1", "Peña 1", "Peña 1", "Pena 1"));
}

TEST(Table, BlanksAreMissingAndOtherTextGivesRowAndColumn) {
  EXPECT_EQ(must(table_of("a,b\n1,\n2,NA\n3,n/a\n4,NaN\n5,--\n6,0\n").numbers("b")), (Cells{{}, {}, {}, {}, {}, 0}));
  EXPECT_EQ(refusal(table_of("Title\r\n\r\na,b\r\n1,2\r\n\r\n3,about 4\r\n").numbers("b")),
            "log.csv, row 6, column \"b\": \"about 4\" is not a number");
  EXPECT_THAT(refusal(table_of("a,harvest_kg\n1,2 kg\n2,3 g\n").numbers("harvest_kg")), HasSubstr("\"3 g\""));
  EXPECT_THAT(refusal(table_of("a,b\n1,inf\n").numbers("b")), HasSubstr("not a number"));
}

TEST(Table, ThreeDigitsAfterAMarkFollowTheOtherNumbers) {
  EXPECT_EQ(must(table_of("a;b\n1,234;1\n2,5;2\n").numbers("a")), (Cells{1.234, 2.5}));
  EXPECT_EQ(must(table_of("a;b\n1,234;0,5\n").numbers("a")), (Cells{1.234}));
  EXPECT_EQ(must(table_of("a,b\n\"1,234\",0.5\n\"12,34,567\",1\n").numbers("a")), (Cells{1234, 1234567}));
  EXPECT_EQ(must(table_of("a;b\n1.234,5;1\n1 234,5;2\n").numbers("a")), (Cells{1234.5, 1234.5}));
  EXPECT_EQ(must(table_of("a;b\n1.234;1\n").numbers("a")), (Cells{1.234}));
  EXPECT_THAT(refusal(table_of("a;b\n1,234;1\n").numbers("a")), HasSubstr("ambiguous"));
  EXPECT_THAT(refusal(table_of("a;b\n780.000;0,5\n").numbers("a")), HasSubstr("ambiguous"));
}

TEST(Table, FindsColumnsLooselyButNeverGuessesBetweenTwo) {
  const auto table = table_of("Mean weight (g),x,X,y,y\n1,2,3,4,5\n");
  EXPECT_EQ(table.find("mean_weight_g"), 0U);
  EXPECT_EQ(table.find("X"), 2U);
  EXPECT_THAT(refusal(table.column("y")), HasSubstr("columns 4 and 5"));
  EXPECT_THAT(refusal(table.column("feed")), HasSubstr("\"Mean weight (g)\", \"x\", \"X\""));
}

TEST(Table, RefusesRowsWhoseCellsMayHaveSlipped) {
  EXPECT_THAT(table_refusal("a,b,note\n1,6,51,\n2,6,45,\n"), AllOf(HasSubstr("row 2"), HasSubstr("decimal commas")));
  EXPECT_THAT(table_refusal("a,b,note\n1,6.5,\n2,6,45,\n"), HasSubstr("row 3 has 4 cells"));
  EXPECT_THAT(table_refusal("a,b,,\n1,6,51,\n"), HasSubstr("row 2"));
  EXPECT_THAT(table_refusal("a,b,c\n1,2,3\n4,6\n7,8,9\n"), HasSubstr("row 3 has 2 cells"));
  EXPECT_THAT(table_refusal("a,b,c\n1,2,3\n4,\"5,6\n7,8,9\n"), HasSubstr("quote"));
  EXPECT_THAT(table_refusal("a,b,c\n1,2,x\n3,4,\"y\n5.5,6.5,z\n7.5,8.5,w\"\n"), HasSubstr("stray quote"));
}

TEST(Table, SaysWhyThereIsNoTable) {
  EXPECT_THAT(table_refusal(""), HasSubstr("empty"));
  EXPECT_THAT(table_refusal("a,b\n"), HasSubstr("no rows"));
  EXPECT_THAT(table_refusal("1,2\n3,4\n"), HasSubstr("no header"));
  EXPECT_THAT(refusal(Table::read("no/such.csv")), HasSubstr("no/such.csv"));
}

TEST(Table, AByteOrderMarkOrTheOptionNamesTheEncoding) {
  const std::string_view utf16(
      "\xFF\xFE"
      "a\0,\0b\0\n\0"
      "1\0,\0"
      "2\0\n\0",
      18);
  EXPECT_EQ(must(table_of(utf16).numbers("b")), (Cells{2}));
  EXPECT_EQ(must(table_of(utf16, {.encoding = "latin1"}).numbers("b")), (Cells{2}));
  EXPECT_THAT(table_refusal(utf16.substr(0, 17)), HasSubstr("cut short"));
  EXPECT_THAT(table_refusal(utf16.substr(2)), HasSubstr("--encoding"));
  EXPECT_EQ(must(table_of(utf16.substr(2), {.encoding = "UTF-16LE"}).numbers("b")), (Cells{2}));
  const std::string_view latin = "site,n\nM\xFCritz,1\n";
  EXPECT_THAT(refusal(table_of(latin).texts("site")), AllOf(HasSubstr("M?ritz"), HasSubstr("--encoding")));
  EXPECT_THAT(must(table_of(latin, {.encoding = "latin1"}).texts("site")), ElementsAre("Müritz"));
  EXPECT_THAT(table_refusal(latin, {.encoding = "UTF-8"}), HasSubstr("byte 9"));
  EXPECT_THAT(table_refusal(latin, {.encoding = "runes"}), HasSubstr("unknown --encoding"));
}

TEST(Table, RefusesWhatIsPastALimit) {
  EXPECT_THAT(table_refusal("a,b\n1," + std::string(max_cell_bytes + 1, 'x')), HasSubstr("limit"));
  EXPECT_THAT(table_refusal("a,b\n1,\"" + std::string(10 * max_cell_bytes, 'x')), HasSubstr("limit"));
  EXPECT_THAT(table_refusal("a,b\n1" + std::string(max_table_columns, ',')), HasSubstr("limit"));
  const TempFolder folder;
  const auto huge = folder.write("huge.csv", "a,b\n");
  std::filesystem::resize_file(huge, max_table_bytes + 1);
  EXPECT_THAT(refusal(Table::read(huge)), HasSubstr("limit of 512 MiB"));
}

TEST(Table, ALabelIsNoTotalWhereOtherRowsHaveItToo) {
  EXPECT_EQ(table_of("risk,cells\naverage,2\nlow,1\naverage,3\nhigh,9\nTotal,15\n").rows(), 4U);
}

}  // namespace
}  // namespace pondwatch::test
