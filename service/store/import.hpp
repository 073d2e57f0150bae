#pragma once

#include <functional>
#include <span>

#include "proto/system/files.hpp"
#include "proto/types/reading.hpp"
#include "proto/types/record.hpp"

namespace pondwatch::store {

struct Imported {
  std::size_t new_readings = 0;
  std::size_t new_samples = 0;  // That were created, or gained a quantity.
};

// Stores screened rows, sorted by time, as readings of the sensor "import" and as samples, all or nothing. What a
// sample holds already wins, so importing twice changes nothing. Works while the daemon runs, and creates the database
// if need be.
Result<Imported> import_history(const Path& data_dir, std::string_view pond, std::span<const TimedValues> rows,
                                Time now);
// The same for `count` rows that are made one at a time.
Result<Imported> import_history(const Path& data_dir, std::string_view pond, std::size_t count,
                                const std::function<TimedValues(std::size_t)>& row_at, Time now);

// Appends a pond's judged records in the same way. One whose id is stored already is passed over.
Result<> import_records(const Path& data_dir, std::string_view pond, std::vector<StoredRecord> records, Time now);

}  // namespace pondwatch::store
