#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "proto/base/result.hpp"
#include "proto/system/files.hpp"
#include "service/text/cells.hpp"
#include "service/workbench/tables/grid.hpp"
#include "service/workbench/tables/read_options.hpp"

namespace pondwatch {

// A delimited text file as people save it, reduced to a header and rows that each have a cell for every column.
// Every error starts with the file's name and is bad input.
class Table {
 public:
  static Result<Table> read(const Path& path, const ReadOptions& options = {});
  // `source` names the text in messages.
  static Result<Table> parse(std::string_view bytes, std::string source, const ReadOptions& options = {});

  [[nodiscard]] const std::string& source() const { return source_; }
  [[nodiscard]] std::size_t rows() const { return rows_.size(); }  // At least 1.
  [[nodiscard]] std::size_t columns() const { return names_.size(); }
  // As written, made valid UTF-8.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  // The name, followed by its unit where the file has a row of units.
  [[nodiscard]] std::string heading(std::size_t column) const;
  // As written, without outer spaces and quotes.
  [[nodiscard]] std::string_view cell(std::size_t row, std::size_t column) const;
  // The row's number in the file, as a spreadsheet shows it.
  [[nodiscard]] std::size_t line(std::size_t row) const { return grid_.line(rows_[row]); }
  // What was passed over, such as "81 lines above the header".
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  // Ignores letter case, spaces and punctuation. nullopt if no column, or more than one, has the name.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
  // Like `find`, but the error lists the columns present.
  [[nodiscard]] Result<std::size_t> column(std::string_view name) const;

  // Blanks, NA and the like are nullopt. Any other text is an error.
  [[nodiscard]] Result<std::vector<std::optional<double>>> numbers(std::size_t column) const;
  [[nodiscard]] Result<std::vector<std::optional<double>>> numbers(std::string_view name) const;
  // Labels in valid UTF-8; blanks are empty. Those that differ only in letter case, width or a final full stop get
  // their commonest spelling, and 2.0 is "2". Other bytes are an error that names --encoding.
  [[nodiscard]] Result<std::vector<std::string>> texts(std::size_t column) const;
  [[nodiscard]] Result<std::vector<std::string>> texts(std::string_view name) const;

  // `file.csv, row 12, column "ph": "abc" <problem>`.
  [[nodiscard]] Failure bad_cell(std::size_t row, std::size_t column, std::string_view problem) const;
  // The names in quotes, for messages.
  [[nodiscard]] std::string list_columns() const;

 private:
  [[nodiscard]] std::vector<std::size_t> matches(std::string_view name) const;

  std::string source_;
  Grid grid_;
  std::vector<std::uint32_t> rows_;  // Into `grid_`.
  std::vector<std::string> names_;
  std::vector<std::string> units_;
  std::vector<std::string> notes_;
  DecimalEvidence decimals_;  // From the first rows of every column.
};

}  // namespace pondwatch
