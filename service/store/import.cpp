#include "service/store/import.hpp"

#include "service/store/changes.hpp"
#include "service/store/reader.hpp"
#include "service/store/reading_row.hpp"
#include "service/store/sample.hpp"

namespace pondwatch::store {
namespace {

// The daemon hands out positive ids before it writes them, so imports count downwards.
std::int64_t import_stream(sqlite::Database& database, std::string_view pond) {
  database.run(
      "INSERT OR IGNORE INTO streams SELECT min(coalesce(min(id), 0), 0) - 1, ?, 'import', '' FROM streams WHERE true",
      pond);
  return database.integer("SELECT id FROM streams WHERE pond = ? AND sensor = 'import' AND boot = ''", pond).value();
}

void note_import(sqlite::Database& database, std::string_view pond, Time now) {
  database.run("INSERT OR REPLACE INTO notes VALUES (?, ?)", imported_note, fmt::format("{} {}", rfc3339(now), pond));
}

}  // namespace

Result<Imported> import_history(const Path& data_dir, std::string_view pond, std::span<const TimedValues> rows,
                                Time now) {
  return import_history(
      data_dir, pond, rows.size(), [&](std::size_t index) { return rows[index]; }, now);
}

Result<Imported> import_history(const Path& data_dir, std::string_view pond, std::size_t count,
                                const std::function<TimedValues(std::size_t)>& row_at, Time now) {
  constexpr std::size_t samples_per_write = 10000;
  PONDWATCH_TRY(make_folder(data_dir));
  return sqlite::guard([&] {
    const auto database = open_for_writing(database_path(data_dir));
    sqlite::Transaction transaction(*database);
    const auto stream = import_stream(*database, pond);
    Imported imported;
    SampleMap samples;
    for (std::size_t index = 0; index < count; ++index) {
      const auto [time, values] = row_at(index);
      if (samples.size() >= samples_per_write && sample_end(time) > samples.rbegin()->second.time) {
        imported.new_samples += write_samples(*database, std::exchange(samples, {}), true);
      }
      add_to(samples, time, pond, values);
      LoggedReading logged{.reading = {.values = values}, .time = time, .received = now};
      for (const auto quantity : measured_quantities) {
        if (values[quantity]) logged.flags[quantity] = Quality::not_evaluated;
      }
      if (ReadingRow(logged, stream, 0, std::nullopt).insert(*database)) ++imported.new_readings;
    }
    imported.new_samples += write_samples(*database, samples, true);
    note_import(*database, pond, now);
    transaction.commit();
    return imported;
  });
}

Result<> import_records(const Path& data_dir, std::string_view pond, std::vector<StoredRecord> records, Time now) {
  PONDWATCH_TRY(make_folder(data_dir));
  return sqlite::guard([&] {
    const auto database = open_for_writing(database_path(data_dir));
    sqlite::Transaction transaction(*database);
    Changes{.records = std::move(records)}.write(*database);
    note_import(*database, pond, now);
    transaction.commit();
  });
}

}  // namespace pondwatch::store
