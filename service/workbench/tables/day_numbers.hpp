#pragma once

#include "service/workbench/tables/log_times.hpp"

namespace pondwatch {

// The column that counts the days of the crop, in a log that has no dates.
std::optional<std::size_t> find_day_column(const LogColumns& columns);

// Takes and reads it, with the time of day if there is a column for that. The day of stocking is day 1, or day 0 if the
// log has one. Without `ReadOptions::stocked` the dates are made up, and only their distances mean anything.
Result<TimeColumn> read_day_numbers(LogColumns& columns, std::size_t column);

}  // namespace pondwatch
