#pragma once

#include <vector>

#include "proto/types/quantity.hpp"
#include "service/workbench/tables/log_columns.hpp"

namespace pondwatch {

// The columns that hold a quantity under one of the table's headers.
struct QuantityChoice {
  std::optional<std::size_t> chosen;
  std::optional<std::size_t> saturation;  // Beside a `chosen` of oxygen in another unit.
};

// One for each of the table's headers. Two equally good columns are an error, and so is oxygen that would be lost.
Result<std::vector<QuantityChoice>> choose_quantity_columns(LogColumns& columns, Quantity quantity);

// "mg/L", or "mg/L as N".
std::string unit_with_basis(Quantity quantity);

}  // namespace pondwatch
