#include "service/workbench/tables/layout.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "proto/base/strings.hpp"
#include "service/text/cells.hpp"

namespace pondwatch {
namespace {

constexpr std::size_t separator_sample_bytes = 131072;

std::size_t count_values(const Grid& grid, std::size_t row) {
  std::size_t count = 0;
  for (std::size_t column = 0; column < grid.used_width(row); ++column) count += is_value_cell(grid.cell(row, column));
  return count;
}

std::size_t count_names(const Grid& grid, std::size_t row) {
  std::set<std::string_view> names;
  for (std::size_t column = 0; column < grid.used_width(row); ++column) names.insert(grid.cell(row, column));
  return names.size() - names.count("");
}

bool is_unit_cell(std::string_view text) {
  if (text.starts_with('(') || text.starts_with('[')) return true;
  const auto key = name_key(text);
  return key.starts_with("yyyy") || key.ends_with("yyyy") || key.starts_with("hhmm") ||
         is_one_of(key,
                   {"c",  "f", "degc", "degf", "celsius", "mgl", "ppm", "ppt",  "psu",   "%",  "%sat", "uscm", "mscm",
                    "mv", "v", "g",    "kg",   "t",       "ha",  "m",   "unit", "units", "ts", "rn",   "ntu",  "utc"});
}

bool is_units_row(const Grid& grid, std::size_t row) {
  std::size_t units = 0;
  for (std::size_t column = 0; column < grid.used_width(row); ++column) units += is_unit_cell(grid.cell(row, column));
  return 3 * units >= count_names(grid, row);
}

// Rows of words, then the rows with values under them.
struct TextBlock {
  Layout layout;
  std::size_t names = 0;
  std::size_t data_rows = 0;
  std::size_t data_width = 0;
};

// Of several rows of words, the header names the most columns; titles and group names are sparser.
std::size_t best_header(const Grid& grid, std::size_t first, std::size_t end) {
  const auto merit = [&](std::size_t row) { return std::tuple(count_names(grid, row), !is_units_row(grid, row)); };
  std::size_t best = first;
  auto best_merit = merit(first);
  for (std::size_t row = first + 1; row < end; ++row) {
    const auto own = merit(row);
    // Right under a full row of names, an equally full row is more likely units that we do not know.
    const bool may_be_units = std::get<0>(own) > 2 && row == best + 1;
    if (own > best_merit || (own == best_merit && !may_be_units)) {
      best = row;
      best_merit = own;
    }
  }
  return best;
}

// Loggers list their settings and events in small tables above the real one. A stray line of words among the
// data, or the header said again, must not push out what came before it.
bool supersedes(const Grid& grid, const TextBlock& later, const TextBlock& earlier) {
  const auto same = [&](std::size_t column) {
    return grid.cell(later.layout.header, column) == grid.cell(earlier.layout.header, column);
  };
  if (same(0) && same(1)) return false;
  const bool slight = earlier.layout.values < std::max<std::size_t>(60, 2 * earlier.data_rows) ||
                      2 * earlier.names <= earlier.data_width;
  if (later.names > earlier.names) return slight;
  return earlier.data_rows <= 2 && later.names >= std::max<std::size_t>(2, later.data_width) &&
         later.data_width != earlier.data_width && later.layout.values > earlier.layout.values;
}

// For a table of words alone, or one whose header has numbers among its names.
std::optional<Layout> widest_row_layout(const Grid& grid, std::size_t end) {
  std::size_t widest = 0;
  for (std::size_t row = 1; row < end; ++row) {
    if (grid.used_width(row) > grid.used_width(widest)) widest = row;
  }
  if (end == 0 || 2 * count_values(grid, widest) >= grid.used_width(widest)) return std::nullopt;
  return Layout{widest, widest + 1, 0};
}

bool is_same_row(const Grid& grid, std::size_t a, std::size_t b) {
  if (grid.used_width(a) != grid.used_width(b)) return false;
  for (std::size_t column = 0; column < grid.used_width(a); ++column) {
    if (grid.cell(a, column) != grid.cell(b, column)) return false;
  }
  return true;
}

// A comment, a footer, or the title of a file that was appended to this one.
bool is_remark(const Grid& grid, std::size_t row, std::size_t columns) {
  const auto first = grid.cell(row, 0);
  if (first.starts_with("# ") && grid.width(row) != columns) return true;
  if (columns < 2 || grid.used_width(row) > 1 || (grid.width(row) > 1 && is_value_cell(first))) return false;
  const bool has_other_separator = first.find_first_of(",;\t") != std::string_view::npos;
  return !has_other_separator || std::ranges::count_if(first, is_ascii_digit) < 8;
}

// A word that other rows have in that column too is a label, such as the grade "average".
bool is_totals_row(const Grid& grid, std::size_t row, std::size_t first_data) {
  constexpr std::size_t footer_rows = 5;
  if (row + footer_rows < grid.rows()) return false;
  std::size_t column = 0;
  while (grid.cell(row, column).empty()) ++column;
  const auto word = grid.cell(row, column);
  if (!is_one_of(name_key(word), {"total", "totals", "grandtotal", "sum", "average", "avg", "mean", "min", "max",
                                  "合计", "合計", "总计", "總計", "平均"})) {
    return false;
  }
  for (auto other = first_data; other < grid.rows(); ++other) {
    if (other != row && grid.cell(other, column) == word) return false;
  }
  return true;
}

bool has_decimal_point(const Grid& grid, const std::vector<std::uint32_t>& rows) {
  DecimalEvidence evidence;
  for (std::size_t i = 0; i < std::min(rows.size(), header_search_rows) && !evidence.point; ++i) {
    for (std::size_t column = 0; column < grid.used_width(rows[i]); ++column) {
      evidence.add(read_number(grid.cell(rows[i], column)));
    }
  }
  return evidence.point;
}

Failure wrong_width(const Grid& grid, std::size_t row, std::size_t header, std::size_t expected) {
  const bool split_numbers = grid.separator() == ',' && grid.width(row) > expected;
  return bad_input("row {} has {} cells, but the header (row {}) has {} columns, so its values cannot be placed. {}",
                   grid.line(row), grid.width(row), grid.line(header), expected,
                   split_numbers ? "Unquoted decimal commas do this: save the file with semicolons or decimal points"
                                 : "Correct or delete the row");
}

// Extra cells are harmless only when they are empty and cannot have been pushed there by a split number.
Result<> check_long_rows(const Grid& grid, std::size_t header, TableBody& body) {
  const auto written = grid.width(header);
  const auto named = grid.used_width(header);
  const bool commas = grid.separator() == ',';
  const auto as_first = [&](std::size_t row) { return grid.width(row) == grid.width(body.rows.front()); };
  const bool padded = std::ranges::all_of(body.rows, as_first) && (!commas || has_decimal_point(grid, body.rows));
  for (const auto row : body.rows) {
    const auto used = grid.used_width(row);
    if (used > written || (grid.width(row) > written && !padded)) return wrong_width(grid, row, header, written);
    if (used > named && commas && std::ranges::all_of(grid.cell(row, used - 1), is_ascii_digit)) {
      return wrong_width(grid, row, header, named);
    }
    body.columns = std::max(body.columns, used);
  }
  return {};
}

// Loggers leave off the empty cells of rarely used last columns. A row that lacks a usual cell could lack any.
Result<> check_short_rows(const Grid& grid, std::size_t header, bool ends_in_newline, TableBody& body) {
  std::vector<std::size_t> widths;
  for (const auto row : body.rows) widths.push_back(grid.used_width(row));
  const auto middle = widths.begin() + static_cast<std::ptrdiff_t>(widths.size() / 2);
  std::ranges::nth_element(widths, middle);
  const auto usual = *middle;

  const auto last = body.rows.back();
  if (!ends_in_newline && last + 1 == grid.rows() && body.rows.size() > 1 &&
      grid.width(last) < std::min(body.columns, grid.width(body.rows[body.rows.size() - 2]))) {
    body.notes.push_back(fmt::format("row {}, which is cut off", grid.line(last)));
    body.rows.pop_back();
  }
  for (const auto row : body.rows) {
    if (grid.width(row) < usual) return wrong_width(grid, row, header, body.columns);
  }
  return {};
}

}  // namespace

std::optional<Layout> find_layout(const Grid& grid) {
  const auto end = std::min(grid.rows(), header_search_rows);
  std::vector<std::size_t> values(end);
  for (std::size_t row = 0; row < end; ++row) values[row] = count_values(grid, row);

  std::optional<TextBlock> best;
  for (std::size_t row = 0; row < end;) {
    const auto first = row;
    while (row < end && values[row] == 0) ++row;
    TextBlock block{{first, row, 0}};
    for (; row < end && values[row] > 0; ++row) {
      block.layout.values += values[row];
      block.data_width = std::max(block.data_width, grid.used_width(row));
      ++block.data_rows;
    }
    if (block.layout.first_data == first || block.data_rows == 0) continue;
    block.layout.header = best_header(grid, first, block.layout.first_data);
    block.names = count_names(grid, block.layout.header);
    if (!best || supersedes(grid, block, *best)) best = block;
  }
  if (best && (best->names > 1 || best->data_width == 1)) return best->layout;
  return widest_row_layout(grid, end);
}

char find_separator(std::string_view text) {
  const auto hint = text.substr(text.starts_with('"') ? 1 : 0, 5);
  if (is_one_of(lower(hint), {"sep=,", "sep=;", "sep=\t", "sep=|"})) return hint.back();
  char best = ',';
  std::pair<std::size_t, std::size_t> best_merit{0, 1};
  for (const char separator : {',', ';', '\t', '|'}) {
    const auto grid = Grid::split(text.substr(0, separator_sample_bytes), separator, true);
    const auto layout = grid ? find_layout(*grid) : std::nullopt;
    if (!layout) continue;
    const std::pair merit{layout->values, grid->used_width(layout->header)};
    if (merit.second > 1 && merit > best_merit) {
      best = separator;
      best_merit = merit;
    }
  }
  return best;
}

Result<TableBody> find_body(const Grid& grid, const Layout& layout, bool ends_in_newline) {
  TableBody body{.columns = grid.used_width(layout.header)};
  if (const auto above = grid.line(layout.header) - 1; above > 0) {
    body.notes.push_back(fmt::format("{} line{} above the header", above, above == 1 ? "" : "s"));
  }
  if (layout.first_data > layout.header + 1) {
    body.notes.push_back(fmt::format("the units in row {}", grid.line(layout.header + 1)));
  }
  std::vector<std::size_t> remarks;
  for (auto row = layout.first_data; row < grid.rows(); ++row) {
    const bool repeats = is_same_row(grid, row, layout.header) || is_same_row(grid, row, layout.first_data - 1);
    if (repeats || is_remark(grid, row, body.columns) || is_totals_row(grid, row, layout.first_data)) {
      remarks.push_back(grid.line(row));
    } else {
      body.rows.push_back(static_cast<std::uint32_t>(row));
    }
  }
  if (!remarks.empty()) {
    body.notes.push_back(fmt::format("the remark, total or repeated header in row {}{}", remarks.front(),
                                     remarks.size() > 1 ? fmt::format(" and {} more", remarks.size() - 1) : ""));
  }
  if (body.rows.empty()) return bad_input("it has no rows of data under its header (row {})", grid.line(layout.header));
  PONDWATCH_TRY(check_short_rows(grid, layout.header, ends_in_newline, body));
  PONDWATCH_TRY(check_long_rows(grid, layout.header, body));
  return body;
}

}  // namespace pondwatch
