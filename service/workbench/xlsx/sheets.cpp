#include "service/workbench/xlsx/sheets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace pondwatch::xlsx {
namespace {

constexpr std::size_t last_row = 1'048'576;
constexpr std::size_t last_column = 1000;
constexpr std::size_t max_text_bytes = std::size_t{100} << 20U;

// Gathers the text of a cell from its runs, without the reading aid that Japanese cells may have.
struct RichText {
  std::string text;
  bool in_reading_aid = false;

  void start(std::string_view name) { in_reading_aid = in_reading_aid || name == "rPh"; }
  void end(std::string_view name, std::string_view more) {
    if (name == "t" && !in_reading_aid) text += more;
    if (name == "rPh") in_reading_aid = false;
  }
};

// From 1: that of "AB12" is 28.
std::size_t column_of(std::string_view reference) {
  std::size_t column = 0;
  for (const char letter : reference.substr(0, 4)) {
    if (letter >= 'A' && letter <= 'Z') column = 26 * column + static_cast<std::size_t>(letter - 'A' + 1);
  }
  return column;
}

// Puts cells in their places, which rise.
class SheetWriter {
 public:
  void add(std::size_t row, std::size_t column, std::string_view text, bool is_number) {
    if (text.empty()) return;
    if (std::pair(row, column) <= std::pair(row_, written_column_) || row > last_row || column == 0) {
      throw Refusal(fmt::format("the workbook is damaged: a cell of row {} is out of place", row));
    }
    if (column > last_column)
      throw Refusal(fmt::format("row {} has more than the limit of {} columns", row, last_column));
    auto& out = content.text;
    out.append(row - row_, '\n');
    out.append(column - (row > row_ ? 1 : std::max<std::size_t>(written_column_, 1)), '\x1F');
    out += '"';
    for (const char letter : text) out.append(letter == '"' ? 2 : 1, letter);
    out += '"';
    if (out.size() > max_text_bytes) {
      throw Refusal(
          fmt::format("the sheet has more than the limit of {} MiB of text; save it as CSV", max_text_bytes >> 20U));
    }
    row_ = row;
    written_column_ = column;
    if (is_number && std::exchange(last_row_with_number_, row) != row) ++content.rows_with_numbers;
  }

  SheetContent content;

 private:
  std::size_t row_ = 1;
  std::size_t written_column_ = 0;
  std::size_t last_row_with_number_ = 0;
};

}  // namespace

Workbook::Workbook(const std::string& path) : archive_(path) {
  if (!archive_.has("xl/workbook.xml"))
    throw Refusal("it is an archive, or a workbook that is not .xlsx; save the sheet as .xlsx or CSV");
  std::map<std::string, std::string> worksheet_of_id;
  std::map<std::string, std::string> part_of_type;
  archive_.parse("xl/_rels/workbook.xml.rels", {.start = [&](std::string_view name, Attributes& given) {
                   if (name != "Relationship") return;
                   const auto& target = given["Target"];
                   const auto part = target.starts_with('/') ? target.substr(1) : "xl/" + target;
                   const auto type = given["Type"].substr(given["Type"].rfind('/') + 1);
                   (type == "worksheet" ? worksheet_of_id[given["Id"]] : part_of_type[type]) = part;
                 }});
  archive_.parse("xl/workbook.xml", {.start = [&](std::string_view name, Attributes& given) {
                   if (name == "workbookPr" && (given["date1904"] == "1" || given["date1904"] == "true"))
                     from_1904_ = true;
                   if (name != "sheet" || !worksheet_of_id.contains(given["id"])) return;
                   sheets_.push_back({given["name"], worksheet_of_id[given["id"]], given["state"].ends_with("idden")});
                 }});
  if (archive_.has(part_of_type["sharedStrings"])) read_shared_strings(part_of_type["sharedStrings"]);
  if (archive_.has(part_of_type["styles"])) read_formats(part_of_type["styles"]);
}

void Workbook::read_shared_strings(const std::string& part) {
  RichText cell;
  archive_.parse(part, {[&](std::string_view name, Attributes& /*given*/) { cell.start(name); },
                        [&](std::string_view name, std::string_view text) {
                          cell.end(name, text);
                          if (name == "si") shared_strings_.push_back(std::exchange(cell.text, {}));
                        }});
}

void Workbook::read_formats(const std::string& part) {
  std::map<std::string, Format> named;
  bool of_cells = false;
  archive_.parse(
      part, {[&](std::string_view name, Attributes& given) {
               const auto& id = given["numFmtId"];
               if (name == "numFmt") named.emplace(id, format_of_code(given["formatCode"]));
               of_cells = of_cells || name == "cellXfs";
               if (name != "xf" || !of_cells) return;
               formats_.push_back(named.contains(id) ? named[id] : built_in_format(id.empty() ? 0 : std::stoi(id)));
             },
             [&](std::string_view name, std::string_view /*text*/) { of_cells = of_cells && name != "cellXfs"; }});
}

SheetContent Workbook::read(const Sheet& sheet) {
  SheetWriter writer;
  std::size_t row = 0;
  std::size_t column = 0;
  Attributes of_cell;
  RichText cell;
  bool has_formula = false;
  const auto start = [&](std::string_view name, Attributes& given) {
    cell.start(name);
    if (name == "row") {
      row = given.contains("r") ? std::stoul(given["r"]) : row + 1;
      column = 0;
    } else if (name == "c") {
      column = given.contains("r") ? column_of(given["r"]) : column + 1;
      of_cell.swap(given);
      cell.text.clear();
    }
    has_formula = name == "f" || (has_formula && name != "c");
  };
  const auto end = [&](std::string_view name, std::string_view text) {
    cell.end(name, text);
    if (name == "v") cell.text = text;
    if (name != "c") return;
    const auto& type = of_cell["t"];
    if (cell.text.empty() && has_formula && type != "str") {
      throw Refusal(
          fmt::format("a formula in row {} has no saved result; open the workbook in a spreadsheet and save it", row));
    }
    if (cell.text.empty()) return;
    if (type == "s") cell.text = shared_strings_.at(std::stoul(cell.text));
    if (type == "b") cell.text = cell.text == "0" ? "FALSE" : "TRUE";
    if (type.empty() || type == "n") {
      const auto style = of_cell.contains("s") ? std::stoul(of_cell["s"]) : 0;
      cell.text = shown(std::stod(cell.text), style < formats_.size() ? formats_[style] : Format::number, from_1904_);
    }
    writer.add(row, column, cell.text, !cell.text.empty() && cell.text.front() >= '0' && cell.text.front() <= '9');
  };
  archive_.parse(sheet.part, {start, end});
  return std::move(writer.content);
}

}  // namespace pondwatch::xlsx
