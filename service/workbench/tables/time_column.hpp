#pragma once

#include <optional>
#include <string>
#include <vector>

#include "proto/base/time.hpp"
#include "service/workbench/tables/table.hpp"

namespace pondwatch {

struct TimeColumn {
  std::vector<std::optional<Time>> times;  // One per row; nullopt where the cell is blank or left out.
  // The zone of the file's clock: `ReadOptions::timezone`, else the header's, else the first row's offset if it is
  // not UTC, else `ReadOptions::default_zone`.
  Zone zone;
  bool zone_assumed = false;  // Local times were read in the default zone, because nothing named one.
  bool has_clock = false;     // False if every cell is a bare date, which is read as local midnight.
  std::vector<std::uint32_t> unreadable_rows;
  std::string description;  // Such as "month first, in GMT+08:00".
};

// A logger writes words, or a date that never was, until its clock is set.
enum class UnreadableTimes : std::uint8_t { refuse, leave_out };

// Reads dates, with or without a time of day, or Unix times. `clock_column` holds the time of day where the file
// keeps it apart. Day and month order is settled from the whole column, or refused as ambiguous.
Result<TimeColumn> read_times(const Table& table, std::size_t column, const ReadOptions& options = {},
                              std::optional<std::size_t> clock_column = std::nullopt,
                              UnreadableTimes unreadable = UnreadableTimes::refuse);

}  // namespace pondwatch
