#include <zip.h>

#include <map>

#include "tests/service/files/fixtures.hpp"

namespace pondwatch::test {
namespace {

std::string text_cell(std::string_view text) { return fmt::format(R"(<c t="inlineStr"><is><t>{}</t></is></c>)", text); }

// The styles are 1: a date and time, 2: a percentage, 3: a time of day, and 4: a number with a unit in quotes.
std::string number_cell(double value, int style = 0) { return fmt::format(R"(<c s="{}"><v>{}</v></c>)", style, value); }

std::string sheet_row(const std::string& cells) { return "<row>" + cells + "</row>"; }

std::string small_log(double oxygen = 4.5) {
  return sheet_row(text_cell("time") + text_cell("do")) + sheet_row(number_cell(46095.25, 1) + number_cell(oxygen));
}

class Workbooks : public testing::Test {
 protected:
  void add_sheet(const std::string& name, const std::string& rows, std::string_view state = "visible") {
    const auto id = parts_.size();
    sheets_ += fmt::format(R"(<sheet name="{}" state="{}" r:id="s{}"/>)", name, state, id);
    links_ += fmt::format(R"(<Relationship Id="s{0}" Type="x/worksheet" Target="worksheets/{0}.xml"/>)", id);
    parts_[fmt::format("xl/worksheets/{}.xml", id)] = "<worksheet><sheetData>" + rows + "</sheetData></worksheet>";
  }

  Path save(std::string_view settings = "") {
    parts_["xl/workbook.xml"] = fmt::format("<workbook>{}<sheets>{}</sheets></workbook>", settings, sheets_);
    parts_["xl/_rels/workbook.xml.rels"] =
        "<Relationships>" + links_ +
        R"(<Relationship Id="a" Type="x/styles" Target="/xl/styles.xml"/>)"
        R"(<Relationship Id="b" Type="x/sharedStrings" Target="words.xml"/></Relationships>)";
    parts_["xl/styles.xml"] =
        R"(<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[$-409]mm/dd/yy\ h:mm"/>)"
        R"(<numFmt numFmtId="165" formatCode="[Red]0.0 &quot;days&quot;"/></numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>)"
        R"(<cellXfs><xf/><xf numFmtId="164"/><xf numFmtId="9"/><xf numFmtId="20"/><xf numFmtId="165"/></cellXfs></styleSheet>)";
    parts_["xl/words.xml"] =
        "<sst><si><t>Date</t></si><si><r><t>Water </t></r><r><t>temp</t></r><rPh><t>air</t></rPh></si></sst>";
    auto path = folder_.write("log.xlsx", "");
    auto* archive = zip_open(path.c_str(), ZIP_TRUNCATE, nullptr);
    for (const auto& [name, xml] : parts_) {
      zip_file_add(archive, name.c_str(), zip_source_buffer(archive, xml.data(), xml.size(), 0), 0);
    }
    EXPECT_EQ(zip_close(archive), 0);
    return path;
  }

  std::string read_bytes(const std::string& bytes) {
    return readings(read_water_log(folder_.write("other.xlsx", bytes)));
  }

 private:
  TempFolder folder_;
  std::map<std::string, std::string> parts_;
  std::string sheets_;
  std::string links_;
};

TEST_F(Workbooks, GiveWhatTheSpreadsheetShows) {
  add_sheet("Log", sheet_row(text_cell("Pond &quot;3&quot;, March")) + R"(<row r="4"><c r="B4" t="s"><v>0</v></c>)" +
                       text_cell("Time") + R"(<c t="s"><v>1</v></c>)" + text_cell("Oxygen") + text_cell("pH") +
                       "</row>" +
                       sheet_row("<c/>" + number_cell(46095, 1) + number_cell(0.25, 3) + number_cell(30, 4) +
                                 number_cell(0.5, 2) + "<c><f>1+7</f><v>7.9000000000000004</v></c>") +
                       sheet_row("<c/>" + number_cell(46095, 1) + number_cell(0.2569444444, 3) + number_cell(29) +
                                 R"(<c t="e"><v>#DIV/0!</v></c>)") +
                       sheet_row("<c/>" + number_cell(46095, 1) + text_cell("6:20") + text_cell("28") +
                                 R"(<c r="J7"><v>1</v></c>)"));
  const auto log = read_water_log(save());
  EXPECT_EQ(readings(log), "06:00 30 3.779 7.9|06:10 29 - -|06:20 28 - -");
  EXPECT_THAT(shown(must(log).rows.front()), testing::StartsWith("2026-03-14"));
  EXPECT_THAT(must(log).description, Contains(HasSubstr("\"#DIV/0!\" in row 6")));
}

TEST_F(Workbooks, CountDaysFrom1904IfTheySaySo) {
  add_sheet("Log", small_log());
  EXPECT_EQ(shown(must(read_water_log(save(R"(<workbookPr date1904="1"/>)"))).rows.front()),
            "2030-03-15T06:00:00Z - 4.5 -");
}

TEST_F(Workbooks, NeedTheSheetNamedWhereSeveralHaveNumbers) {
  add_sheet("Notes", sheet_row(text_cell("Probe cleaned")));
  add_sheet("Old", small_log(1), "hidden");
  add_sheet("North", small_log());
  EXPECT_THAT(must(read_water_log(save())).description, Contains("passed over: the sheets \"Notes\", \"Old\""));
  add_sheet("South", small_log(2));
  EXPECT_THAT(readings(read_water_log(save())), AllOf(HasSubstr("\"South\""), HasSubstr("--sheet")));
  EXPECT_EQ(readings(read_water_log(save(), {.sheet = "south"})), "06:00 - 2 -");
  EXPECT_THAT(readings(read_water_log(save(), {.sheet = "West"})), HasSubstr("no sheet \"West\""));
}

TEST_F(Workbooks, AreRefusedWhereACellCannotBeKnown) {
  add_sheet("Formula", small_log() + sheet_row("<c><f>A2+1</f><v/></c>"));
  add_sheet("Far", small_log() + R"(<row r="4000000000"><c><v>1</v></c></row>)");
  add_sheet("Wide", small_log() + R"(<row><c r="XFD3"><v>1</v></c></row>)");
  add_sheet("Word", small_log() + R"(<row><c t="s"><v>99</v></c></row>)");
  const auto path = save();
  EXPECT_THAT(readings(read_water_log(path, {.sheet = "Formula"})), HasSubstr("row 3 has no saved result"));
  EXPECT_THAT(readings(read_water_log(path, {.sheet = "Far"})), HasSubstr("damaged"));
  EXPECT_THAT(readings(read_water_log(path, {.sheet = "Wide"})), HasSubstr("limit of 1000 columns"));
  EXPECT_THAT(readings(read_water_log(path, {.sheet = "Word"})), HasSubstr("damaged"));
}

TEST_F(Workbooks, AreRefusedPastALimitOrWhenDamaged) {
  add_sheet("Log", small_log());
  const auto bytes = must(read_file(save(), 1U << 20U));
  EXPECT_THAT(read_bytes(bytes.substr(0, bytes.size() / 2)), HasSubstr("cut short"));
  EXPECT_THAT(read_bytes("\xD0\xCF\x11\xE0 old"), HasSubstr("save it as .xlsx"));
  EXPECT_THAT(read_bytes(bytes + std::string(64U << 20U, ' ')), HasSubstr("limit of 64 MiB"));
  // The sheet's unpacked size stands 22 bytes before its name in the archive's directory, and 8 before it in its own
  // header.
  const auto stating = [&](std::string_view size) {
    auto changed = bytes;
    changed.replace(bytes.find("xl/worksheets/0.xml") - 8, 4, size);
    return changed.replace(bytes.rfind("xl/worksheets/0.xml") - 22, 4, size);
  };
  EXPECT_THAT(read_bytes(stating({"\0\0\0\x7F", 4})), HasSubstr("unpacks to more than the limit of 256 MiB"));
  EXPECT_THAT(read_bytes(stating({"\x10\0\0\0", 4})), HasSubstr("damaged"));
}

TEST_F(Workbooks, GiveTheirRowsOrARefusalWhateverByteIsChanged) {
  add_sheet("Log", small_log());
  const auto bytes = must(read_file(save(), 1U << 20U));
  for (std::size_t at = 4; at < bytes.size(); at += 37) {
    auto changed = bytes;
    changed[at] = static_cast<char>(~changed[at]);
    EXPECT_THAT(read_bytes(changed), testing::AnyOf("06:00 - 4.5 -", HasSubstr("other.xlsx"))) << at;
  }
}

}  // namespace
}  // namespace pondwatch::test
