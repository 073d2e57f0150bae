#pragma once

#include <string_view>
#include <vector>

#include "service/workbench/tables/log_columns.hpp"

// A feed log's `count`, `mean_weight_g` and `feed_g`.
namespace pondwatch {

// The columns whose names fit the field: the one that has the field's own name, else any with a usual word for it.
std::vector<std::size_t> amount_columns(const Table& table, std::string_view field);

// Finds, takes and converts the field's column. NaN for a blank, or for a word such as #DIV/0!.
Result<std::vector<double>> read_amounts(LogColumns& columns, std::string_view field);

}  // namespace pondwatch
