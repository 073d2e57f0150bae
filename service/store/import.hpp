#pragma once

#include <functional>
#include <span>

#include "proto/sqlite/sqlite.hpp"
#include "proto/types/reading.hpp"
#include "proto/types/record.hpp"

// Each of these is one transaction, works while the daemon runs, and creates the database if the farm is new.
namespace pondwatch::store {

struct ImportSource {
  std::string pond;
  std::string file;  // For people to tell it by.
};

struct Imported {
  std::size_t new_readings = 0;
  std::size_t new_samples = 0;  // That were created, or gained a quantity.
  std::int64_t id = 0;          // 0 if nothing was new.
};

// Stores screened rows, sorted by time, as readings of the sensor "import" and as samples. What a sample holds already
// wins, so importing twice changes nothing.
Result<Imported> import_history(const Path& data_dir, const ImportSource& source, std::span<const TimedValues> rows,
                                Time now);
// The same for `count` rows that are made one at a time.
Result<Imported> import_history(const Path& data_dir, const ImportSource& source, std::size_t count,
                                const std::function<TimedValues(std::size_t)>& row_at, Time now);

// Appends a pond's judged records, which were all received `now`. One whose id is stored already is passed over.
Result<Imported> import_records(const Path& data_dir, const ImportSource& source, std::vector<StoredRecord> records,
                                Time now);

// Takes out what that import added, and nothing else.
Result<> undo_import(const Path& data_dir, std::int64_t id, Time now);

}  // namespace pondwatch::store
