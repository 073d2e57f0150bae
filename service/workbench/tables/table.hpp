#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "proto/base/result.hpp"
#include "proto/system/files.hpp"
#include "service/text/cells.hpp"
#include "service/workbench/tables/body.hpp"
#include "service/workbench/tables/read_options.hpp"

namespace pondwatch {

// A column of words. Those with the same label_key() are one label, and 2.0 is "2".
struct Labels {
  std::vector<std::string> names{""};  // The commonest spelling of each, as written. The first stands for a blank.
  std::vector<std::uint32_t> of_row;   // Into `names`.
};

// A column of numbers, each perhaps with a unit after it.
struct Measures {
  std::vector<double> values;          // NaN where there is none.
  std::vector<std::string> units{""};  // As written. The first stands for none.
  std::vector<std::uint8_t> unit_of_row;
  std::vector<std::uint32_t> unreadable_rows;
};

// Delimited text or a workbook's sheet as people save it, reduced to a header and rows that each have a cell for every
// column. The columns of several sessions are matched by name. Every error starts with the file's name and is bad
// input.
class Table {
 public:
  static Result<Table> read(const Path& path, const ReadOptions& options = {});
  // Of text only. `source` names it in messages.
  static Result<Table> parse(std::string_view bytes, std::string source, const ReadOptions& options = {});

  [[nodiscard]] const std::string& source() const { return source_; }
  [[nodiscard]] std::size_t rows() const { return rows_.size(); }  // At least 1.
  [[nodiscard]] std::size_t columns() const { return names_.size(); }
  // As written, made valid UTF-8.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  // The name, followed by its unit where the file has a row of units.
  [[nodiscard]] std::string heading(std::size_t column) const;
  // Whether letters of the name were lost because the file is not UTF-8. A lost degree sign does not count.
  [[nodiscard]] bool is_garbled(std::size_t column) const { return garbled_[column]; }
  // As written, without outer spaces and quotes.
  [[nodiscard]] std::string_view cell(std::size_t row, std::size_t column) const;
  // The row's number in the file, as a spreadsheet shows it.
  [[nodiscard]] std::size_t line(std::size_t row) const { return grid_.line(rows_[row]); }
  // What was passed over, such as "81 lines above the header".
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  // How many different headers the sessions have, which of them a row is under, and the columns that each has.
  [[nodiscard]] std::size_t headers() const { return cell_of_column_.size(); }
  [[nodiscard]] std::size_t header_of(std::size_t row) const { return header_of_row_[row]; }
  [[nodiscard]] bool header_has(std::size_t header, std::size_t column) const;

  // For a file with a row per value: adds a column for each label, which has the `value_column` of that label's rows.
  void spread(std::size_t value_column, Labels labels);
  // Those that the file itself has. They come first.
  [[nodiscard]] std::size_t written_columns() const { return written_columns_; }

  // Ignores letter case, spaces and punctuation. nullopt if no column, or more than one, has the name.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
  // Like `find`, but the error lists the columns present.
  [[nodiscard]] Result<std::size_t> column(std::string_view name) const;

  // Fails only where a decimal mark is ambiguous.
  [[nodiscard]] Result<Measures> measures(std::size_t column) const;
  // Blanks, NA and the like are nullopt. Any other text is an error, apart from a unit that the heading ends in.
  [[nodiscard]] Result<std::vector<std::optional<double>>> numbers(std::size_t column) const;
  [[nodiscard]] Result<std::vector<std::optional<double>>> numbers(std::string_view name) const;
  // nullopt if there are more than `most` spellings.
  [[nodiscard]] std::optional<Labels> labels(std::size_t column, std::size_t most = max_table_rows) const;
  // Each row's label. Bytes that are not UTF-8 are an error that names --encoding.
  [[nodiscard]] Result<std::vector<std::string>> texts(std::size_t column) const;
  [[nodiscard]] Result<std::vector<std::string>> texts(std::string_view name) const;

  // `file.csv, row 12, column "ph": "abc" <problem>`.
  [[nodiscard]] Failure bad_cell(std::size_t row, std::size_t column, std::string_view problem) const;
  // The names in quotes, for messages.
  [[nodiscard]] std::string list_columns() const;

 private:
  static Result<Table> from_text(std::string bytes, std::string source, const ReadOptions& options);
  static Result<Table> from_grid(Grid grid, std::string source, bool ends_in_newline);
  Result<> add_session(const Session& session);
  void add_column(std::string_view name, std::string_view unit);
  [[nodiscard]] std::vector<std::size_t> matches(std::string_view name) const;

  std::string source_;
  Grid grid_;
  std::vector<std::uint32_t> rows_;  // Into `grid_`.
  std::vector<std::string> names_;
  std::vector<std::string> units_;
  std::vector<bool> garbled_;
  std::vector<std::string> notes_;
  DecimalEvidence decimals_;  // From the first rows of every column.

  std::vector<std::vector<std::size_t>> cell_of_column_;  // For each different header.
  std::vector<std::uint8_t> header_of_row_;
  std::size_t written_columns_ = 0;
  std::size_t spread_column_ = 0;
  std::vector<std::uint32_t> spread_label_of_row_;
};

}  // namespace pondwatch
