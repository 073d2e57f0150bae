#pragma once

#include <iosfwd>
#include <span>
#include <string>
#include <vector>

#include "service/workbench/tables/table.hpp"

namespace pondwatch {

struct AddedColumn {
  std::string name;
  std::vector<std::string> cells;  // One for each row of the table.
};

// The table's own rows, then the added columns. An input column of the same name is replaced.
void write_table(std::ostream& out, const Table& table, std::span<const AddedColumn> added);

}  // namespace pondwatch
