#pragma once

#include <vector>

#include "models/feed/pond_log.hpp"
#include "service/farm/records/pond_records.hpp"
#include "service/workbench/feed_import/notes.hpp"

namespace pondwatch::feed_import {

// The records that a log's rows add to what the pond has, not yet judged. The same row always gives the same id.
struct LogRecords {
  std::vector<Record> crop;   // Any stocking, then weighings and populations.
  std::vector<Record> meals;  // Oldest first.
};

// `stored` is everything that `pond` was made from, withdrawn records too. Fails if the log contradicts the pond's
// crops.
Result<LogRecords> new_log_records(const PondIntake& rows, const PondRecords& pond,
                                   std::span<const StoredRecord> stored, Notes& notes);

}  // namespace pondwatch::feed_import
