#pragma once

#include <limits>
#include <vector>

#include "proto/types/quantity.hpp"
#include "service/workbench/tables/log_columns.hpp"

namespace pondwatch {

// One for each row of the table, and NaN where it has none. Empty if no column has them.
using RowValues = std::vector<double>;
inline constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

struct QuantityValues {
  RowValues values;      // In the quantity's own unit.
  RowValues saturation;  // Of oxygen, where 1 is water in balance with the air.
};

// Finds, takes and converts the quantity's column, or one for each different header that the sessions have.
Result<QuantityValues> read_quantity(LogColumns& columns, Quantity quantity);

}  // namespace pondwatch
