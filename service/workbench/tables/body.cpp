#include <algorithm>

#include "proto/base/strings.hpp"
#include "service/text/cells.hpp"
#include "service/workbench/tables/layout.hpp"

namespace pondwatch {
namespace {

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
