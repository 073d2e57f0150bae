#include "service/store/schema.hpp"

#include <vector>

#include "proto/base/embedded.hpp"

namespace pondwatch {
std::span<const EmbeddedFile> migration_files();
}

namespace pondwatch::store {
namespace {

constexpr std::int32_t database_application_id = 0x506F6E64;  // "Pond"

}  // namespace

Path database_path(const Path& data_dir) { return data_dir / "pondwatch.db"; }

std::shared_ptr<sqlite::Database> open_for_writing(const Path& file) {
  std::vector<std::string_view> migrations;
  for (const auto& migration : migration_files()) migrations.push_back(migration.content);
  auto database = std::make_shared<sqlite::Database>(file, sqlite::Database::Mode::write, 30s);
  try {
    // Most commits add a few hundred bytes, and each page touched is written whole: small pages spare the flash.
    database->execute("PRAGMA page_size = 1024");
    database->migrate(database_application_id, migrations);
    database->execute("PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 8000000");
  } catch (const sqlite::Exception&) {
    database->leave_untouched();
    throw;
  }
  return database;
}

std::shared_ptr<sqlite::Database> open_for_reading(const Path& file) {
  std::error_code error;
  if (!std::filesystem::exists(file, error) && !error) return open_for_writing(":memory:");
  auto database = std::make_shared<sqlite::Database>(file, sqlite::Database::Mode::read);
  const auto newest = migration_files().size();
  const auto found = database->version(database_application_id, newest);
  if (found == 0) return open_for_writing(":memory:");
  if (found < newest) {
    throw sqlite::Exception(sqlite::Exception::Kind::other,
                            fmt::format("{} has an older format; start the daemon once to upgrade it", file.string()));
  }
  database->execute("PRAGMA cache_size = -256");
  return database;
}

void check_integrity(sqlite::Database& database) {
  auto report = database.query("PRAGMA quick_check(1)");
  if (report.next() && report.text(0) != "ok") {
    throw sqlite::Exception(sqlite::Exception::Kind::damaged, fmt::format("database is damaged: {}", report.text(0)));
  }
}

}  // namespace pondwatch::store
