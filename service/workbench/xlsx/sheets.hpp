#pragma once

#include <string>
#include <vector>

#include "service/workbench/xlsx/archive.hpp"
#include "service/workbench/xlsx/cell_formats.hpp"

// liborcus 0.17's own xlsx filter drops text that is kept in its cell, as many exporters keep it, so only its XML
// parser is used.
namespace pondwatch::xlsx {

struct Sheet {
  std::string name;
  std::string part;
  bool hidden = false;
};

struct SheetContent {
  std::string text;  // A line for each row, with cells quoted and parted by the ASCII unit separator.
  std::size_t rows_with_numbers = 0;
};

class Workbook {
 public:
  explicit Workbook(const std::string& path);

  [[nodiscard]] const std::vector<Sheet>& sheets() const { return sheets_; }
  // A formula gives the result that was saved with it.
  SheetContent read(const Sheet& sheet);

 private:
  void read_shared_strings(const std::string& part);
  void read_formats(const std::string& part);

  Archive archive_;
  std::vector<Sheet> sheets_;
  std::vector<std::string> shared_strings_;
  std::vector<Format> formats_;  // By a cell's style number.
  bool from_1904_ = false;
};

}  // namespace pondwatch::xlsx
