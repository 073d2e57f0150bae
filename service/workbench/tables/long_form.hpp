#pragma once

#include <optional>

#include "service/workbench/tables/table.hpp"

namespace pondwatch {

// The columns of a log that has a row for each value.
struct LongForm {
  std::size_t names = 0;  // Such as Home Assistant's entity_id.
  std::size_t values = 0;
  std::optional<std::size_t> units;
};

// If the log is in long form, gives the table a column for each thing measured, so that it reads like any other.
Result<std::optional<LongForm>> spread_long_form(Table& table, const ReadOptions& options);

}  // namespace pondwatch
