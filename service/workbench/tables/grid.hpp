#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "proto/base/result.hpp"

namespace pondwatch {

inline constexpr std::size_t max_table_bytes = std::size_t{512} << 20U;
inline constexpr std::size_t max_table_rows = 6'000'000;
inline constexpr std::size_t max_table_columns = 1000;
inline constexpr std::size_t max_cell_bytes = 32768;
// Between the cells of a workbook's sheet, which cannot have slipped into other columns.
inline constexpr char workbook_separator = '\x1F';

// The rows of delimited text that hold anything, in the text's own size plus 4 bytes a cell.
class Grid {
 public:
  // With `sample`, the text may end anywhere and broken quoting is no error.
  static Result<Grid> split(std::string_view text, char separator, bool sample = false);

  [[nodiscard]] char separator() const { return separator_; }
  [[nodiscard]] std::size_t rows() const { return rows_.size(); }
  // Cells written in the row, and the same without the empty ones at its end.
  [[nodiscard]] std::size_t width(std::size_t row) const { return rows_[row].width; }
  [[nodiscard]] std::size_t used_width(std::size_t row) const { return rows_[row].used; }
  // Empty past the row's end.
  [[nodiscard]] std::string_view cell(std::size_t row, std::size_t column) const;
  [[nodiscard]] std::size_t line(std::size_t row) const { return rows_[row].line; }

  // Also drops the rows that had nothing else.
  void drop_first_column();

 private:
  friend class GridBuilder;
  struct Row {
    std::uint32_t first_cell = 0;
    std::uint32_t line = 0;
    std::uint16_t width = 0;
    std::uint16_t used = 0;
  };

  char separator_ = ',';
  std::string text_;
  std::vector<std::uint32_t> bounds_{0};  // Cell i is text_[bounds_[i], bounds_[i + 1]).
  std::vector<Row> rows_;
};

}  // namespace pondwatch
