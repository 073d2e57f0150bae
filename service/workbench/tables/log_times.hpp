#pragma once

#include "service/workbench/tables/log_columns.hpp"

namespace pondwatch {

struct TimeColumns {
  std::optional<std::size_t> dates;
  std::optional<std::size_t> clock;  // The time of day, where it is kept apart.
  bool has_dates = false;            // Some cell of `dates` can be read as a date.
};

// Those that --column names, else those that date the most rows best.
TimeColumns find_time_columns(const LogColumns& columns);

// Finds, takes and reads them.
Result<TimeColumn> read_log_times(LogColumns& columns, UnreadableTimes unreadable);

}  // namespace pondwatch
