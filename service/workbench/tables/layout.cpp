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

}  // namespace pondwatch
