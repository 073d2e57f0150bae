#include "service/workbench/tables/layout.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "proto/base/strings.hpp"
#include "service/text/cells.hpp"
#include "service/workbench/tables/column_names.hpp"

namespace pondwatch {
namespace {

constexpr std::size_t separator_sample_bytes = 131072;

std::size_t count_values(const Grid& grid, std::size_t row) {
  std::size_t count = 0;
  for (std::size_t column = 0; column < grid.used_width(row); ++column) count += is_value_cell(grid.cell(row, column));
  return count;
}

// Without the numbers that tell one probe or made-up column from the next.
std::string name_stem(std::string_view name) {
  auto stem = name_key(name);
  std::erase_if(stem, is_ascii_digit);
  return stem;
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

// "Date" and "DO (mg/L)" are known, as opposed to units, titles and whatever a planning table may hold.
std::size_t count_known_names(const Grid& grid, std::size_t row) {
  constexpr std::size_t longest_name_bytes = 100;
  constexpr std::size_t most_columns = 60;
  std::size_t known = 0;
  for (std::size_t column = 0; column < std::min(grid.used_width(row), most_columns); ++column) {
    const auto name = grid.cell(row, column);
    if (name.empty() || name.size() > longest_name_bytes) continue;
    const Heading heading(name);
    known += rank_time_name(heading) > 0 || named_quantity(heading);
  }
  return known;
}

// Column1, V2, "Unnamed: 3" or D: what a program writes above a file that it took for one without a header.
bool has_made_up_names(const Grid& grid, std::size_t row) {
  std::size_t made_up = 0;
  for (std::size_t column = 0; column < grid.used_width(row); ++column) {
    const auto stem = name_stem(grid.cell(row, column));
    made_up += (stem.size() == 1 && is_ascii_letter(stem.front())) ||
               is_one_of(stem, {"column", "col", "var", "field", "unnamed", "columna", "coluna", "colonne", "spalte",
                                "kolom", "cột", "列", "欄", "栏"});
  }
  return 3 * made_up >= 2 * (grid.used_width(row) - (grid.cell(row, 0).empty() ? 1 : 0));
}

// Whether a row of names further down is the real header, although it names no more columns.
bool is_truer_header(const Grid& grid, std::size_t later, std::size_t earlier) {
  if (2 * count_names(grid, later) <= count_names(grid, earlier) || has_made_up_names(grid, later)) return false;
  if (has_made_up_names(grid, earlier) && !is_units_row(grid, later)) return true;
  return count_known_names(grid, later) > std::max<std::size_t>(1, count_known_names(grid, earlier));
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
  constexpr std::size_t rows_to_compare = 5;
  const auto merit = [&](std::size_t row) { return std::tuple(count_names(grid, row), !is_units_row(grid, row)); };
  std::size_t best = first;
  auto best_merit = merit(first);
  for (std::size_t row = first + 1; row < end; ++row) {
    const auto own = merit(row);
    // Right under a full row of names, an equally full row is more likely units that we do not know.
    const bool may_be_units = std::get<0>(own) > 2 && row == best + 1;
    const bool near_data = row + rows_to_compare > end;
    if (own > best_merit || (own == best_merit && !may_be_units) || (near_data && is_truer_header(grid, row, best))) {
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
  if ((same(0) && same(1)) || shares_names(grid, later.layout.header, earlier.layout.header)) return false;
  const bool slight = earlier.layout.values < std::max<std::size_t>(60, 2 * earlier.data_rows) ||
                      2 * earlier.names <= earlier.data_width;
  if (later.names > earlier.names) return slight;
  // Such a row's "data" is the logger's settings.
  constexpr std::size_t most_settings = 10;
  if (earlier.data_rows <= most_settings && is_truer_header(grid, later.layout.header, earlier.layout.header))
    return true;
  return earlier.data_rows <= 2 && later.names >= std::max<std::size_t>(2, later.data_width) &&
         later.data_width != earlier.data_width && later.layout.values > earlier.layout.values;
}

// A logger's start-up message may stand where the units would.
bool is_message_row(const Grid& grid, std::size_t row, std::size_t header) {
  for (std::size_t column = 0; column < grid.used_width(row); ++column) {
    const auto cell = grid.cell(row, column);
    if (is_unit_cell(cell) || cell.find_first_of("/%") != cell.npos || cell.find("°") != cell.npos) return false;
  }
  return count_names(grid, row) < count_names(grid, header) && !grid.cell(row, 0).empty();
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

}  // namespace

bool has_added_row_numbers(const Grid& grid) {
  return grid.rows() > 2 && grid.cell(0, 0).empty() && has_made_up_names(grid, 0) &&
         is_one_of(grid.cell(1, 0), {"0", "1"}) &&
         parse_finite(grid.cell(2, 0)) == *parse_finite(grid.cell(1, 0)) + 1 &&
         2 * count_values(grid, 1) <= grid.used_width(0);
}

std::size_t count_names(const Grid& grid, std::size_t row) {
  std::set<std::string_view> names;
  for (std::size_t column = 0; column < grid.used_width(row); ++column) names.insert(grid.cell(row, column));
  return names.size() - names.count("");
}

bool shares_names(const Grid& grid, std::size_t a, std::size_t b) {
  const auto stems = [&](std::size_t row) {
    std::set<std::string> all;
    for (std::size_t column = 0; column < grid.used_width(row); ++column) all.insert(name_stem(grid.cell(row, column)));
    all.erase("");
    return all;
  };
  const auto ours = stems(a);
  const auto theirs = stems(b);
  const auto shared =
      static_cast<std::size_t>(std::ranges::count_if(ours, [&](const auto& stem) { return theirs.contains(stem); }));
  return shared >= 2 && 2 * shared >= std::min(ours.size(), theirs.size()) &&
         4 * shared >= std::max(ours.size(), theirs.size());
}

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
  if (!best || (best->names <= 1 && best->data_width > 1)) return widest_row_layout(grid, end);
  auto& layout = best->layout;
  if (is_message_row(grid, layout.header + 1, layout.header)) layout.first_data = layout.header + 1;
  return layout;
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

}  // namespace pondwatch
