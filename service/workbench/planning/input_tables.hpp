#pragma once

#include <optional>

#include "models/planning/common.hpp"
#include "service/workbench/tables/table.hpp"

namespace pondwatch::planning {

// One or more files as one table. Each may have its columns in its own order.
class InputTables {
 public:
  static Result<InputTables> read(const Names& files, const ReadOptions& options);

  [[nodiscard]] const Table& first() const { return tables_.front(); }
  [[nodiscard]] std::size_t rows() const;
  [[nodiscard]] bool has(std::string_view name) const { return !name.empty() && first().find(name); }

  [[nodiscard]] Result<Column> numbers(std::string_view name, double least = -1e18, double most = 1e18) const;
  // Cells that differ only in letter case take the spelling in `known`, else their first one.
  [[nodiscard]] Result<Names> texts(std::string_view name, const Names& known = {}) const;
  // Whether the column is one of words, rather than one of numbers with perhaps a slip in it.
  [[nodiscard]] Result<bool> holds_words(std::string_view name) const;
  // Numbers in the order of time. Plain numbers stay as they are; dates and labels such as 2019-Q3 become fractional
  // years, and labels such as "crop 12" their number.
  [[nodiscard]] Result<Column> periods(std::string_view name) const;

  [[nodiscard]] Failure bad_cell(std::size_t row, std::string_view name, std::string_view problem) const;

 private:
  std::vector<Table> tables_;
  ReadOptions options_;
};

// A period typed as an option, on the scale of InputTables::periods: 2018, 2018-07, 2018-Q3 or 2018-07-15.
std::optional<double> parse_period(std::string_view text);

}  // namespace pondwatch::planning
