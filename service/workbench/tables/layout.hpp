#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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

struct TableBody {
  std::vector<std::uint32_t> rows;
  std::size_t columns = 0;
  std::vector<std::string> notes;
};

// The rows of data. A row whose cells may have slipped into the wrong columns is an error.
Result<TableBody> find_body(const Grid& grid, const Layout& layout, bool ends_in_newline);

}  // namespace pondwatch
