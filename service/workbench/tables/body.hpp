#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "service/workbench/tables/layout.hpp"

namespace pondwatch {

// A header and the rows under it. A logger's export may have one for each time that it was started.
struct Session {
  Layout layout;
  std::size_t columns = 0;
  std::vector<std::uint32_t> rows;  // Of the grid; at least one.
};

struct TableBody {
  std::vector<Session> sessions;
  std::vector<std::string> notes;  // What was passed over.
};

// The rows of data. A row whose cells may have slipped into the wrong columns is an error.
Result<TableBody> find_body(const Grid& grid, const Layout& layout, bool ends_in_newline);

}  // namespace pondwatch
