#pragma once

#include <string>
#include <vector>

#include "proto/types/reading.hpp"
#include "service/workbench/tables/table.hpp"

namespace pondwatch {

// Counted over the file's rows, so a row that is both repeated and faulty is in two counts.
struct KeptOut {
  std::size_t repeated_times = 0;
  std::size_t empty_rows = 0;        // No time, or no value.
  std::size_t all_zero_rows = 0;     // Device resets in which every number is 0.
  std::size_t other_resets = 0;      // Those in which another probe of the device still answered.
  PerQuantity<std::size_t> too_low;  // Impossible values outside the resets.
  PerQuantity<std::size_t> too_high;
};

struct WaterLog {
  // By rising time, each time once: a quantity's first value wins. Not screened, so sensor faults are still there.
  std::vector<TimedValues> rows;
  Zone zone;                  // For time of day; see TimeColumn::zone.
  bool zone_assumed = false;  // Nothing named a zone for the file's local times.
  PerQuantity<bool> present;  // Whether a column was found.
  KeptOut kept_out;
  // For people, a line each: what each column was taken to be, and what was kept out.
  std::vector<std::string> description;
};

// Needs a time column and at least one of the measured quantities.
Result<WaterLog> read_water_log(const Path& path, const ReadOptions& options = {});
Result<WaterLog> read_water_log(const Table& table, const ReadOptions& options = {});

// Removes rows from a logger whose clock was not set, or ran ahead of `now`, and adds to the description.
void drop_misdated(WaterLog& log, Time now);

// Without device resets, impossible values and rows left empty by that: what to store or train on.
std::vector<TimedValues> screened(std::vector<TimedValues> rows);

}  // namespace pondwatch
