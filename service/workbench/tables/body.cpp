#include "service/workbench/tables/body.hpp"

#include <algorithm>

#include "proto/base/strings.hpp"
#include "service/text/cells.hpp"
#include "service/workbench/tables/stamp.hpp"

namespace pondwatch {
namespace {

bool has_value(const Grid& grid, std::size_t row) {
  for (std::size_t column = 0; column < grid.used_width(row); ++column) {
    if (is_value_cell(grid.cell(row, column))) return true;
  }
  return false;
}

// Or a time of day.
bool is_date_cell(std::string_view cell) {
  const auto number = read_number(cell);
  return !number.with_point && !number.with_comma && (is_value_cell(cell) || read_stamp(cell));
}

std::size_t first_filled_column(const Grid& grid, std::size_t row) {
  std::size_t column = 0;
  while (grid.cell(row, column).empty()) ++column;
  return column;
}

// With its row of units, which may be the wider.
std::size_t named_width(const Grid& grid, const Layout& layout) {
  return std::max(grid.used_width(layout.header),
                  layout.first_data > layout.header + 1 ? grid.used_width(layout.header + 1) : 0);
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
  const auto column = first_filled_column(grid, row);
  // Max may be who took the reading.
  if (is_date_cell(grid.cell(row, column + 1))) return false;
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

// Each header takes the rows up to the next.
std::vector<Session> split_at_headers(const Grid& grid, const Layout& first) {
  std::vector<Session> sessions{{first, named_width(grid, first)}};
  const auto unit_rows = first.first_data - first.header - 1;
  for (auto row = first.first_data; row < grid.rows(); ++row) {
    if (!is_same_row(grid, row, first.header) && (has_value(grid, row) || !shares_names(grid, row, first.header))) {
      sessions.back().rows.push_back(static_cast<std::uint32_t>(row));
      continue;
    }
    const auto header = row;
    while (row < header + unit_rows && row + 1 < grid.rows() && !has_value(grid, row + 1)) ++row;
    const Layout layout{header, row + 1};
    sessions.push_back({layout, named_width(grid, layout)});
  }
  return sessions;
}

// What the rows of data have in common, and the lines of settings between sessions lack.
struct RowShape {
  std::vector<std::size_t> value_columns;  // Those in which most rows have a number or a date.
  std::size_t key_column = 0;              // The first of them with dates, else the first.
  bool dated = false;

  RowShape(const Grid& grid, const Session& session) {
    constexpr std::size_t rows_to_try = 50;
    const auto stride = session.rows.size() / rows_to_try + 1;
    for (std::size_t column = 0; column < session.columns; ++column) {
      std::size_t tried = 0;
      std::size_t values = 0;
      std::size_t dates = 0;
      for (std::size_t index = 0; index < session.rows.size(); index += stride, ++tried) {
        const auto cell = grid.cell(session.rows[index], column);
        values += is_value_cell(cell);
        dates += is_date_cell(cell);
      }
      // A session of one row has several lines of settings after it, so any date counts.
      if (!dated && dates > 0 && 8 * dates >= tried) {
        key_column = column;
        dated = true;
      }
      if (2 * values > tried) value_columns.push_back(column);
    }
    if (!dated && !value_columns.empty()) key_column = value_columns.front();
  }

  [[nodiscard]] bool has_key(const Grid& grid, std::size_t row) const {
    return is_value_cell(grid.cell(row, key_column)) || is_date_cell(grid.cell(row, key_column));
  }

  // A different word above each column of values.
  [[nodiscard]] bool is_other_header(const Grid& grid, std::size_t row) const {
    if (value_columns.size() < 2 || has_value(grid, row) || count_names(grid, row) < grid.used_width(row)) return false;
    return std::ranges::none_of(value_columns, [&](auto column) { return is_blank_cell(grid.cell(row, column)); });
  }
};

// The title, settings and averages that a logger writes before its next header.
void drop_next_preamble(const Grid& grid, Session& session) {
  const RowShape shape(grid, session);
  const auto is_data = [&](std::size_t row) {
    // A day's later rows may leave out the date. Settings begin with a word, or further in.
    const auto first = first_filled_column(grid, row);
    const bool begins_with_value = first <= shape.key_column + 1 && is_value_cell(grid.cell(row, first));
    return (shape.has_key(grid, row) || begins_with_value) && 2 * grid.width(row) > grid.width(session.rows.front());
  };
  const auto last = std::find_if(session.rows.rbegin(), session.rows.rend(), is_data);
  if (last != session.rows.rend()) session.rows.erase(last.base(), session.rows.end());
}

// The row of a title such as "Log Notes", if a narrow table under it ends the session. Else one past the last row.
std::size_t find_closing_notes(const Grid& grid, const Session& session) {
  const auto is_wide = [&](std::size_t row) { return 2 * grid.width(row) > session.columns; };
  const auto narrow = std::find_if(session.rows.rbegin(), session.rows.rend(), is_wide).base();
  if (narrow == session.rows.begin() || narrow == session.rows.end() || grid.separator() == workbook_separator)
    return grid.rows();
  return is_remark(grid, *narrow, session.columns) && !has_value(grid, *narrow) ? *narrow : grid.rows();
}

// A short row with words where the others begin with their time, such as "Restarted,watchdog".
bool is_logger_message(const Grid& grid, std::size_t row, const Session& session, const RowShape& shape) {
  const bool key_is_first = shape.key_column == 0 && (shape.dated || !shape.value_columns.empty());
  if (!key_is_first || grid.width(row) >= session.columns || grid.cell(row, 0).empty() || shape.has_key(grid, row))
    return false;
  return std::ranges::count_if(grid.cell(row, 0), is_ascii_digit) < 4 &&
         (grid.separator() != workbook_separator || !has_value(grid, row));
}

// Adds the lines that it removes to `remarks`.
Result<> drop_remarks(const Grid& grid, Session& session, std::vector<std::size_t>& remarks) {
  const RowShape shape(grid, session);
  const auto closing_notes = find_closing_notes(grid, session);
  std::erase_if(session.rows, [&](std::size_t row) {
    const bool remark = row >= closing_notes || is_logger_message(grid, row, session, shape) ||
                        is_same_row(grid, row, session.layout.first_data - 1) ||
                        is_remark(grid, row, session.columns) || is_totals_row(grid, row, session.layout.first_data);
    if (remark) remarks.push_back(grid.line(row));
    return remark;
  });
  for (const auto row : session.rows) {
    if (row == session.rows.back() || !shape.is_other_header(grid, row)) continue;
    return bad_input(
        "row {} has words where the other rows have values, as the header of another table would. "
        "Correct it, or make a file for each table",
        grid.line(row));
  }
  return {};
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
Result<> check_long_rows(const Grid& grid, Session& session) {
  const auto header = session.layout.header;
  const auto named = named_width(grid, session.layout);
  const auto written = std::max(grid.width(header), named);
  const bool commas = grid.separator() == ',';
  const auto as_first = [&](std::size_t row) { return grid.width(row) == grid.width(session.rows.front()); };
  const bool padded = std::ranges::all_of(session.rows, as_first) && (!commas || has_decimal_point(grid, session.rows));
  for (const auto row : session.rows) {
    const auto used = grid.used_width(row);
    if (used > written || (grid.width(row) > written && !padded)) return wrong_width(grid, row, header, written);
    if (used > named && commas && std::ranges::all_of(grid.cell(row, used - 1), is_ascii_digit)) {
      return wrong_width(grid, row, header, named);
    }
    session.columns = std::max(session.columns, used);
  }
  return {};
}

// Loggers leave off the empty cells of rarely used last columns. A row that lacks a usual cell could lack any.
Result<> check_short_rows(const Grid& grid, bool ends_in_newline, Session& session, std::vector<std::string>& notes) {
  std::vector<std::size_t> widths;
  for (const auto row : session.rows) widths.push_back(grid.used_width(row));
  const auto middle = widths.begin() + static_cast<std::ptrdiff_t>(widths.size() / 2);
  std::ranges::nth_element(widths, middle);
  const auto usual = *middle;

  const auto last = session.rows.back();
  if (!ends_in_newline && last + 1 == grid.rows() && session.rows.size() > 1 &&
      grid.width(last) < std::min(session.columns, grid.width(session.rows[session.rows.size() - 2]))) {
    notes.push_back(fmt::format("row {}, which is cut off", grid.line(last)));
    session.rows.pop_back();
  }
  for (const auto row : session.rows) {
    if (grid.width(row) < usual) return wrong_width(grid, row, session.layout.header, session.columns);
  }
  return {};
}

}  // namespace

Result<TableBody> find_body(const Grid& grid, const Layout& layout, bool ends_in_newline) {
  TableBody body{.sessions = split_at_headers(grid, layout)};
  if (const auto above = grid.line(layout.header) - 1; above > 0) {
    body.notes.push_back(count_of(above, "line") + " above the header");
  }
  if (layout.first_data > layout.header + 1) {
    body.notes.push_back(fmt::format("the units in row {}", grid.line(layout.header + 1)));
  }
  auto between = grid.rows() - layout.first_data;
  std::vector<std::size_t> remarks;
  for (auto& session : body.sessions) {
    if (&session != &body.sessions.back()) drop_next_preamble(grid, session);
    between -= session.rows.size();
    PONDWATCH_TRY(drop_remarks(grid, session, remarks));
    if (session.rows.empty()) continue;
    if (grid.separator() == workbook_separator) {
      for (const auto row : session.rows) session.columns = std::max(session.columns, grid.used_width(row));
      continue;
    }
    PONDWATCH_TRY(check_short_rows(grid, ends_in_newline, session, body.notes));
    PONDWATCH_TRY(check_long_rows(grid, session));
  }
  if (between > 0) {
    body.notes.push_back(fmt::format("{} of headers and settings between {} sessions; the second header is row {}",
                                     count_of(between, "line"), body.sessions.size(),
                                     grid.line(body.sessions[1].layout.header)));
  }
  if (!remarks.empty()) {
    body.notes.push_back(fmt::format("the remark or total in row {}{}", remarks.front(),
                                     remarks.size() > 1 ? fmt::format(" and {} more", remarks.size() - 1) : ""));
  }
  std::erase_if(body.sessions, [](const Session& session) { return session.rows.empty(); });
  if (body.sessions.empty())
    return bad_input("it has no rows of data under its header (row {})", grid.line(layout.header));
  return body;
}

}  // namespace pondwatch
