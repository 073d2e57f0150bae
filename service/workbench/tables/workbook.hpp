#pragma once

#include <string>
#include <string_view>

#include "proto/base/result.hpp"

namespace pondwatch {

// Whether the bytes begin as a spreadsheet program's file does.
bool is_workbook(std::string_view bytes);

struct SheetText {
  std::string text;  // A line for each row, with `workbook_separator` between the cells.
  std::string note;  // Names the sheets that were passed over, if any.
};

// The sheet of that name, or else the only one with a table. A program of its own reads it, under limits of memory and
// time, so that no workbook can harm this one and the daemon never loads its libraries.
Result<SheetText> read_sheet(std::string_view bytes, const std::string& name);

}  // namespace pondwatch
