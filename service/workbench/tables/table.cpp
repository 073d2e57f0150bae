#include "service/workbench/tables/table.hpp"

#include <iconv.h>

#include <algorithm>
#include <map>
#include <memory>

#include "proto/base/strings.hpp"
#include "service/workbench/tables/layout.hpp"

namespace pondwatch {
namespace {

constexpr std::size_t longest_name_bytes = 250;

Result<std::string> convert_to_utf8(std::string_view bytes, const std::string& encoding) {
  const iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    return bad_input("unknown --encoding \"{}\"; `iconv --list` prints the names", printable(encoding));
  }
  // Left uninitialised, so that only the pages written take memory.
  const std::size_t capacity = 3 * bytes.size() + 4;
  const auto text = std::make_unique_for_overwrite<char[]>(capacity);
  char* in = const_cast<char*>(bytes.data());
  char* out = text.get();
  std::size_t in_left = bytes.size();
  std::size_t out_left = capacity;
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left > 0) {
    return bad_input("byte {} is not {}; check --encoding", bytes.size() - in_left + 1, printable(encoding));
  }
  return std::string(text.get(), out);
}

Result<Grid> split_text(std::string_view text) {
  if (text.starts_with("\uFEFF")) text.remove_prefix(3);
  if (text.starts_with("PK\x03\x04") || text.starts_with("\xD0\xCF\x11\xE0")) {
    return bad_input("it is a workbook or an archive, not text; save the sheet as CSV");
  }
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || text.substr(0, 4).find('\0') != text.npos) {
    return bad_input("it is not UTF-8 text; name its encoding, as in --encoding UTF-16");
  }
  return Grid::split(text, find_separator(text));
}

// A name may be wrapped over several lines of its cell.
std::string clean_name(std::string_view text) {
  std::string name(text);
  std::ranges::replace_if(
      name, [](char letter) { return letter == '\n' || letter == '\r' || letter == '\t'; }, ' ');
  return printable(name, longest_name_bytes);
}

// A data frame with a blank in a column of ids saves them all as 2.0, 3.0.
std::string_view without_point_zero(std::string_view label) {
  const auto digits = label.find_first_not_of("0123456789");
  return digits > 0 && digits != label.npos && label.substr(digits) == ".0" ? label.substr(0, digits) : label;
}

// Otherwise one row typed as FUJIAN would be a province of its own.
void unify_spellings(std::vector<std::string>& labels) {
  struct Spelling {
    std::string text;
    std::size_t uses = 0;
  };
  const auto key = [](std::string_view label) {
    return lower(plain_forms(label.substr(0, label.size() - (label.ends_with('.') ? 1 : 0))));
  };
  std::map<std::string_view, std::size_t> uses;
  for (const auto& label : labels) ++uses[label];
  std::map<std::string, Spelling> commonest;
  for (const auto& [label, count] : uses) {
    if (auto& best = commonest[key(label)]; count > best.uses) best = {std::string(label), count};
  }
  if (commonest.size() == uses.size()) return;
  for (auto& label : labels) label = commonest[key(label)].text;
}

}  // namespace

Result<Table> Table::read(const Path& path, const ReadOptions& options) {
  std::error_code unknown_size;
  if (const auto size = std::filesystem::file_size(path, unknown_size); !unknown_size && size > max_table_bytes) {
    return bad_input("{} is larger than the limit of {} MiB; split it", printable(path.string(), longest_name_bytes),
                     max_table_bytes >> 20U);
  }
  return parse(PONDWATCH_TRY(read_file(path, max_table_bytes)), printable(path.string(), longest_name_bytes), options);
}

Result<Table> Table::parse(std::string_view bytes, std::string source, const ReadOptions& options) {
  Table table;
  table.source_ = std::move(source);
  const auto in_file = [&](const Error& error) { return error.during(table.source_); };
  std::string converted;
  if (!options.encoding.empty()) {
    converted = PONDWATCH_TRY(convert_to_utf8(bytes, options.encoding).map_error(in_file));
    bytes = converted;
  }
  table.grid_ = PONDWATCH_TRY(split_text(bytes).map_error(in_file));
  const Grid& grid = table.grid_;
  if (grid.rows() == 0) return bad_input("{}: the file is empty", table.source_);
  const auto layout = find_layout(grid);
  if (!layout) return bad_input("{}: no header found; add a first row that names the columns", table.source_);
  const bool ends_in_newline = bytes.ends_with('\n') || bytes.ends_with('\r');
  auto body = PONDWATCH_TRY(find_body(grid, *layout, ends_in_newline).map_error(in_file));

  table.rows_ = std::move(body.rows);
  table.notes_ = std::move(body.notes);
  const bool has_units = layout->first_data > layout->header + 1;
  for (std::size_t column = 0; column < body.columns; ++column) {
    table.names_.push_back(clean_name(grid.cell(layout->header, column)));
    table.units_.push_back(has_units ? clean_name(grid.cell(layout->header + 1, column)) : "");
    for (std::size_t row = 0; row < std::min(table.rows(), header_search_rows); ++row) {
      table.decimals_.add(read_number(table.cell(row, column)));
    }
  }
  return table;
}

std::string Table::heading(std::size_t column) const {
  const auto& unit = units_[column];
  if (unit.empty()) return names_[column];
  return names_[column] + (unit.starts_with('(') ? " " + unit : " (" + unit + ")");
}

std::string_view Table::cell(std::size_t row, std::size_t column) const { return grid_.cell(rows_[row], column); }

std::vector<std::size_t> Table::matches(std::string_view name) const {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> loose;
  const auto key = name_key(name);
  for (std::size_t column = 0; column < columns(); ++column) {
    if (names_[column] == trim(name)) exact.push_back(column);
    if (!key.empty() && (name_key(names_[column]) == key || name_key(heading(column)) == key)) loose.push_back(column);
  }
  return exact.empty() ? loose : exact;
}

std::optional<std::size_t> Table::find(std::string_view name) const {
  const auto found = matches(name);
  return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
}

Result<std::size_t> Table::column(std::string_view name) const {
  const auto found = matches(name);
  if (found.size() == 1) return found.front();
  if (found.empty()) {
    return bad_input("{}: no column \"{}\". The columns are {}", source_, printable(name), list_columns());
  }
  return bad_input("{}: columns {} and {} are both named \"{}\"; rename one", source_, found[0] + 1, found[1] + 1,
                   printable(name));
}

std::string Table::list_columns() const {
  constexpr std::size_t most_listed = 60;
  std::string list;
  for (std::size_t column = 0; column < std::min(columns(), most_listed); ++column) {
    list += fmt::format("{}\"{}\"", column == 0 ? "" : ", ", printable(names_[column]));
  }
  if (columns() > most_listed) list += fmt::format(" and {} more", columns() - most_listed);
  if (list.find('?') != std::string::npos) list += " (if the file is not UTF-8, give --encoding, such as GB18030)";
  return list;
}

Failure Table::bad_cell(std::size_t row, std::size_t column, std::string_view problem) const {
  const auto text = cell(row, column);
  return bad_input("{}, row {}, column \"{}\": \"{}\" {}{}", source_, line(row), printable(names_[column]),
                   printable(text), problem, is_utf8(text) ? "" : "; if the file is not UTF-8, give --encoding");
}

Result<std::vector<std::optional<double>>> Table::numbers(std::size_t column) const {
  std::vector<std::optional<double>> values(rows());
  std::vector<std::uint32_t> two_ways;
  DecimalEvidence own;
  for (std::size_t row = 0; row < rows(); ++row) {
    const auto text = cell(row, column);
    if (is_blank_cell(text)) continue;
    const auto number = read_number(text);
    values[row] = number.with_point ? number.with_point : number.with_comma;
    if (!values[row]) return bad_cell(row, column, "is not a number");
    own.add(number);
    if (number.with_comma && number.with_comma != values[row]) two_ways.push_back(static_cast<std::uint32_t>(row));
  }
  // 1,234 and 1.234 follow the rest of their column, else the rest of the file. A point is never taken for a
  // thousands mark: among decimal commas it is as likely a slip.
  const auto marks = own.point || own.comma ? own : decimals_;
  for (const auto row : two_ways) {
    const auto text = cell(row, column);
    const bool has_comma = text.find(',') != std::string_view::npos;
    const bool commas_only = marks.comma && !marks.point;
    if (has_comma ? marks.point == marks.comma : commas_only && (own.comma || grid_.separator() != ',')) {
      return bad_cell(row, column,
                      "is ambiguous: its mark may be a decimal or a thousands separator. Save the file "
                      "with decimal points and no thousands separators");
    }
    if (has_comma && commas_only) values[row] = read_number(text).with_comma;
  }
  return values;
}

Result<std::vector<std::optional<double>>> Table::numbers(std::string_view name) const {
  return numbers(PONDWATCH_TRY(column(name)));
}

Result<std::vector<std::string>> Table::texts(std::size_t column) const {
  std::vector<std::string> values(rows());
  for (std::size_t row = 0; row < rows(); ++row) {
    const auto text = cell(row, column);
    if (!is_utf8(text)) return bad_cell(row, column, "cannot be read");
    // As a label, "none" is a word like any other.
    if (!is_blank_cell(text) || lower(text) == "none") values[row] = without_point_zero(text);
  }
  unify_spellings(values);
  return values;
}

Result<std::vector<std::string>> Table::texts(std::string_view name) const {
  return texts(PONDWATCH_TRY(column(name)));
}

}  // namespace pondwatch
