#include "service/store/import.hpp"

#include "service/store/changes.hpp"
#include "service/store/imported_hours.hpp"
#include "service/store/integrity.hpp"
#include "service/store/reading_row.hpp"
#include "service/store/repair.hpp"

namespace pondwatch::store {
namespace {

// Commits if the work says that it has changed anything.
Result<> change_database(const Path& data_dir, const std::function<bool(sqlite::Database&)>& work) {
  const auto file = database_path(data_dir);
  PONDWATCH_TRY(make_folder(data_dir));
  if (being_repaired(file)) return fail("the database is being repaired; try again in a few minutes");
  return sqlite::guard([&] {
    check_presence(file);
    const auto database = open_for_writing(file);
    database->execute("PRAGMA synchronous = FULL");
    sqlite::Transaction transaction(*database);
    if (!work(*database)) return;
    transaction.commit();
    // Gives the log's room back. With a reader in the way, the daemon does that later.
    database->set_patience(500ms);
    static_cast<void>(sqlite::guard([&] { database->execute("PRAGMA wal_checkpoint(TRUNCATE)"); }));
  });
}

std::int64_t next_import(sqlite::Database& database) {
  return database.integer("SELECT max(id) FROM imports").value_or(0) + 1;
}

// The daemon hands out positive ids before it writes them, so imports count downwards.
std::int64_t import_stream(sqlite::Database& database, std::string_view pond) {
  database.run(
      "INSERT OR IGNORE INTO streams SELECT min(coalesce(min(id), 0), 0) - 1, ?, 'import', '' FROM streams WHERE true",
      pond);
  return database.integer("SELECT id FROM streams WHERE pond = ? AND sensor = 'import' AND boot = ''", pond).value();
}

Values not_imported_yet(sqlite::Database& database, std::int64_t stream, TimedValues row) {
  static const auto sql =
      fmt::format("SELECT 0{} FROM readings WHERE time = ? AND stream = ?", for_each_quantity(", {}"));
  for (auto stored = database.query(sql, row.time, stream); stored.next();) {
    int column = 1;
    for (const auto quantity : measured_quantities) {
      if (!stored.is_null(column++)) row.values[quantity].reset();
    }
  }
  return row.values;
}

void list_import(sqlite::Database& database, const ImportSource& source, Time now, std::size_t readings,
                 std::int64_t records, std::pair<std::int64_t, std::int64_t> range) {
  database.run("INSERT INTO imports SELECT ?, ?, ?, ?, ?, ?, ?, ?, NULL, coalesce(max(revision), 0) + 1 FROM imports",
               next_import(database), source.pond, source.file, now, readings, records, range.first, range.second);
}

}  // namespace

Result<Imported> import_history(const Path& data_dir, const ImportSource& source, std::span<const TimedValues> rows,
                                Time now) {
  return import_history(
      data_dir, source, rows.size(), [&](std::size_t index) { return rows[index]; }, now);
}

Result<Imported> import_history(const Path& data_dir, const ImportSource& source, std::size_t count,
                                const std::function<TimedValues(std::size_t)>& row_at, Time now) {
  constexpr std::size_t samples_per_write = 10000;
  Imported imported;
  PONDWATCH_TRY(change_database(data_dir, [&](sqlite::Database& database) {
    const auto id = next_import(database);
    const auto stream = import_stream(database, source.pond);
    SampleMap samples;
    const auto write_gathered = [&] {
      const auto added = write_samples(database, std::exchange(samples, {}), true);
      note_imported_samples(database, id, added);
      imported.new_samples += added.size();
    };
    for (std::size_t index = 0; index < count; ++index) {
      const auto row = row_at(index);
      if (samples.size() >= samples_per_write && sample_end(row.time) > samples.rbegin()->second.time) write_gathered();
      add_to(samples, row.time, source.pond, row.values);
      LoggedReading logged{
          .reading = {.values = not_imported_yet(database, stream, row)}, .time = row.time, .received = now};
      if (!any_known(logged.reading.values)) continue;
      for (const auto quantity : measured_quantities) {
        if (logged.reading.values[quantity]) logged.flags[quantity] = Quality::not_evaluated;
      }
      if (ReadingRow(logged, stream, -id, std::nullopt).insert(database)) ++imported.new_readings;
    }
    write_gathered();
    if (imported.new_readings + imported.new_samples == 0) return false;
    list_import(database, source, now, imported.new_readings, 0,
                {to_epoch_ms(row_at(0).time), to_epoch_ms(row_at(count - 1).time)});
    imported.id = id;
    return true;
  }));
  return imported;
}

Result<Imported> import_records(const Path& data_dir, const ImportSource& source, std::vector<StoredRecord> records,
                                Time now) {
  Imported imported;
  PONDWATCH_TRY(change_database(data_dir, [&](sqlite::Database& database) {
    const auto last_number = [&] { return database.integer("SELECT max(number) FROM records").value_or(0); };
    const auto before = last_number();
    Changes{.records = std::move(records)}.write(database);
    if (last_number() == before) return false;
    imported.id = next_import(database);
    list_import(database, source, now, 0, last_number() - before, {before + 1, last_number()});
    return true;
  }));
  return imported;
}

Result<> undo_import(const Path& data_dir, std::int64_t id, Time now) {
  bool found = false;
  PONDWATCH_TRY(change_database(data_dir, [&](sqlite::Database& database) {
    auto row =
        database.query("SELECT pond, time, records, first, last FROM imports WHERE id = ? AND undone IS NULL", id);
    found = row.next();
    if (!found) return false;
    const std::string pond(row.text(0));
    if (row.integer(2) > 0) {
      database.run("DELETE FROM records WHERE number BETWEEN ? AND ? AND +pond = ? AND received = ?", row.integer(3),
                   row.integer(4), pond, row.time(1));
    } else {
      database.run("DELETE FROM readings WHERE time BETWEEN ? AND ? AND ticket = ?", row.time(3), row.time(4), -id);
      remove_imported_samples(database, id, pond);
    }
    database.run("UPDATE imports SET undone = ?, revision = (SELECT max(revision) + 1 FROM imports) WHERE id = ?", now,
                 id);
    return true;
  }));
  if (!found) return bad_input("there is no import {} to undo; `pondwatch imports` lists them", id);
  return {};
}

}  // namespace pondwatch::store
