#include "service/store/integrity.hpp"

#include <algorithm>
#include <bit>
#include <fstream>
#include <set>

#include "proto/base/strings.hpp"
#include "proto/codec/messages.hpp"
#include "service/store/checksums.hpp"
#include "service/store/schema.hpp"

namespace pondwatch::store {
namespace {

[[noreturn]] void throw_damage(std::string_view what) {
  throw sqlite::Exception(sqlite::Exception::Kind::damaged, fmt::format("the database is damaged: {}", what));
}

bool one_bit_apart(std::int64_t one, std::int64_t other) {
  return std::has_single_bit(static_cast<std::uint32_t>(one ^ other));
}

void check_header(const Path& file) {
  using namespace std::string_view_literals;
  std::string header(100, '\0');
  if (!std::ifstream(file, std::ios::binary).read(header.data(), std::ssize(header))) return;
  const auto has = [&](std::size_t offset, std::string_view bytes) { return header.substr(offset).starts_with(bytes); };
  const bool of_a_known_format = has(60, "\0\0\0"sv) && static_cast<unsigned char>(header[63]) <= newest_format();
  if (!has(68, "Pond") || !of_a_known_format) return;
  const bool usual = has(16, "\4\0"sv) &&                                     // The size of a page.
                     (has(18, "\1\1") || has(18, "\2\2")) &&                  // The kind of journal.
                     has(20, "\0\x40\x20\x20"sv) &&                           // How full a page may be.
                     (has(44, "\0\0\0\4"sv) || has(44, "\0\0\0\1"sv)) &&      // The schema's format.
                     has(52, "\0\0\0\0\0\0\0\1"sv) && has(64, "\0\0\0\0"sv);  // No vacuum, and UTF-8.
  if (!usual) throw_damage("its header has changed");
}

std::set<std::string> definitions_in(sqlite::Database& database) {
  std::set<std::string> definitions;
  for (auto row = database.query("SELECT format('%s %s %s %s', type, name, tbl_name, sql) FROM main.sqlite_schema");
       row.next();) {
    definitions.emplace(row.text(0));
  }
  return definitions;
}

std::set<std::string> definitions_of(std::size_t format) {
  static const auto newest = definitions_in(*empty_database(newest_format()));
  return format == newest_format() ? newest : definitions_in(*empty_database(format));
}

void check_definitions(sqlite::Database& database) {
  const sqlite::Transaction snapshot(database, sqlite::Database::Mode::read);
  const auto found = definitions_in(database);
  const auto owner = database.integer("PRAGMA application_id").value_or(0);
  const auto stated = database.integer("PRAGMA user_version").value_or(0);
  const bool known = stated > 0 && stated <= static_cast<std::int64_t>(newest_format());
  if (owner == application_id && known && found == definitions_of(static_cast<std::size_t>(stated))) return;
  for (auto format = newest_format(); format > 0; --format) {
    const auto actual = static_cast<std::int64_t>(format);
    const bool mislabelled = (one_bit_apart(owner, application_id) && stated == actual) ||
                             (owner == application_id && one_bit_apart(stated, actual));
    if (mislabelled && found == definitions_of(format)) throw_damage("its header names another format or program");
  }
  // Someone may have added an index or a view of their own.
  if (owner == application_id && known &&
      !std::ranges::includes(found, definitions_of(static_cast<std::size_t>(stated)))) {
    throw_damage("the definition of a table has changed");
  }
}

template <class Decode>
void check_messages(sqlite::Database& database, std::string_view table, std::string_view column, Decode decode) {
  for (auto row = database.query(fmt::format("SELECT {0}, pond FROM {1} WHERE {0} IS NOT NULL", column, table));
       row.next();) {
    if (const auto decoded = decode(row.text(0)); !decoded) {
      throw_damage(fmt::format("one of the {} of {} cannot be read: {}", table, printable(row.text(1)),
                               decoded.error().message));
    }
  }
}

}  // namespace

void check_presence(const Path& file) {
  std::error_code error;
  if (!std::filesystem::exists(file.parent_path() / "journal", error)) return;
  const auto size = std::filesystem::file_size(file, error);
  if (size == 0) throw_damage(fmt::format("{} has been emptied", file.string()));
  if (error == std::errc::no_such_file_or_directory) throw_damage(fmt::format("{} is missing", file.string()));
}

void check_format(const Path& file) {
  if (std::error_code error; !std::filesystem::exists(file, error)) return;
  check_header(file);
  sqlite::Database database(file, sqlite::Database::Mode::read);
  check_definitions(database);
}

void check_integrity(sqlite::Database& database) {
  check_definitions(database);
  if (auto report = database.query("PRAGMA main.integrity_check(1)"); report.next() && report.text(0) != "ok") {
    throw_damage(printable(report.text(0), 200));
  }
  for (const auto& table : checked_tables) {
    auto row = database.query(fmt::format("SELECT id FROM {} WHERE NOT {}", table.name, table.intact()));
    if (row.next()) throw_damage(fmt::format("\"{}\" among the {} has changed", printable(row.text(0)), table.name));
  }
  check_messages(database, "records", "json", decode_stored_record);
  check_messages(database, "meals", "command_json", decode_stored_feed_command);
  check_messages(database, "meals", "result_json", decode_stored_feed_result);
  check_messages(database, "incidents", "json", decode_stored_alert);
  check_messages(database, "alert_events", "json", decode_stored_alert);
  if (database.integer("SELECT count(*) FROM checkpoint") != 1) throw_damage("its checkpoint is missing");
}

}  // namespace pondwatch::store
