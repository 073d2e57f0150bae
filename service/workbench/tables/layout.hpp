#pragma once

#include <optional>
#include <string_view>

#include "service/workbench/tables/grid.hpp"

// Where the table is among a file's title lines, settings, units and footers.
namespace pondwatch {

inline constexpr std::size_t header_search_rows = 1000;

struct Layout {
  std::size_t header = 0;      // A row of the grid.
  std::size_t first_data = 0;  // The rows between the two hold units.
  std::size_t values = 0;      // Numbers and dates under the header: how much this looks like a table.
};

// nullopt if no row can be a header.
std::optional<Layout> find_layout(const Grid& grid);

// The one that a `sep=` line names, else the one that makes the most of the text's start.
char find_separator(std::string_view text);

// Whether R or pandas has saved the file again, with made-up names above it and a number before each of its lines.
bool has_added_row_numbers(const Grid& grid);

// The different cells that the row has.
std::size_t count_names(const Grid& grid, std::size_t row);

// Whether two rows are headers of one kind of table, although a probe may have been added or moved between them.
bool shares_names(const Grid& grid, std::size_t a, std::size_t b);

}  // namespace pondwatch
