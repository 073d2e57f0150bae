#include "service/backup/backup_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sodium.h>
#include <unistd.h>

#include <algorithm>

#include "proto/base/strings.hpp"
#include "proto/sqlite/sqlite.hpp"
#include "service/store/backup.hpp"
#include "service/store/schema.hpp"

namespace pondwatch::backup {
namespace {

constexpr int backup_format = 2;
constexpr std::array<std::string_view, 3> place_names{"settings", "data", "elsewhere"};
// The BLAKE2b of all that comes before it, in hexadecimal. SQLite ignores what follows the last page.
constexpr std::size_t seal_bytes = 2 * std::size_t{crypto_generichash_BYTES_MAX};

Result<std::string> seal_for(const Descriptor& opened, std::uintmax_t bytes, const Path& file) {
  if (sodium_init() < 0) return fail("cannot start libsodium");
  crypto_generichash_state state{};
  std::array<unsigned char, crypto_generichash_BYTES_MAX> hash{};
  crypto_generichash_init(&state, nullptr, 0, hash.size());
  std::vector<unsigned char> block(256 << 10);
  for (std::uintmax_t done = 0; done < bytes;) {
    const auto wanted = std::min<std::uintmax_t>(block.size(), bytes - done);
    const auto count = ::pread(opened.get(), block.data(), wanted, static_cast<off_t>(done));
    if (count <= 0) return fail(file_error("read", file));
    crypto_generichash_update(&state, block.data(), static_cast<std::size_t>(count));
    done += static_cast<std::size_t>(count);
  }
  crypto_generichash_final(&state, hash.data(), hash.size());
  return fmt::format("{:02x}", fmt::join(hash, ""));
}

void write_tables(const Path& draft, const Label& label, const std::vector<SavedFile>& files) {
  sqlite::Database database(draft, sqlite::Database::Mode::write);
  database.execute(R"(
    PRAGMA journal_mode = OFF;
    BEGIN;
    DROP TABLE IF EXISTS backup_label;  -- Someone may have copied a backup into the database's place.
    DROP TABLE IF EXISTS backup_files;
    CREATE TABLE backup_label (format, farm, database_id, made, daily_name, rows, config_file, unreadable);
    CREATE TABLE backup_files (place, name, user, "group", mode, content))");
  database.run("INSERT INTO backup_label VALUES (?, ?, ?, ?, ?, ?, ?, ?)", backup_format, label.farm, label.database_id,
               label.made, label.daily_name, label.rows, label.config_file.string(), label.unreadable);
  for (const auto& file : files) {
    database.run("INSERT INTO backup_files VALUES (?, ?, ?, ?, ?, CAST(? AS BLOB))",
                 place_names.at(static_cast<std::size_t>(file.place)), file.name.string(), file.user, file.group,
                 file.mode, file.content);
  }
  database.execute("COMMIT");
}

[[noreturn]] void refuse(const std::string& reason) {
  throw sqlite::Exception(sqlite::Exception::Kind::foreign, reason);
}

bool has_own_tables(sqlite::Database& database) {
  return database.integer("SELECT count(*) FROM sqlite_schema WHERE type = 'table' AND name IN (?, ?)", own_tables[0],
                          own_tables[1]) == own_tables.size();
}

Label label_in(sqlite::Database& database) {
  if (!has_own_tables(database)) refuse("it has no label");
  if (database.integer("SELECT format FROM backup_label") != backup_format) refuse("it was made by a newer pondwatch");
  auto row =
      database.query("SELECT farm, database_id, made, daily_name, rows, config_file, unreadable FROM backup_label");
  row.next();
  const auto text = [&](int column) { return std::string(row.text(column)); };
  Label label{text(0), text(1), row.time(2), text(3), row.integer(4), text(5), text(6)};
  if (label.made < Time{} || label.made > std::chrono::sys_days{std::chrono::year{9999} / 1 / 1})
    refuse("it has no date");
  if (!label.config_file.is_absolute() || !can_be_saved_as(label.config_file.relative_path()))
    refuse("it names no config");
  return label;
}

std::vector<SavedFile> files_in(sqlite::Database& database) {
  constexpr int bytes_for_a_name = 512;
  const auto bytes = database.integer("SELECT sum(length(content) + ?) FROM backup_files", bytes_for_a_name);
  if (bytes > 2 * std::int64_t{most_file_bytes}) refuse("its files are larger than any backup's");
  std::vector<SavedFile> files;
  for (auto row = database.query(R"(SELECT place, name, user, "group", mode, content FROM backup_files)");
       row.next();) {
    const auto text = [&](int column) { return std::string(row.text(column)); };
    const auto place = parse_enum<Place>(place_names, row.text(0));
    if (!place || !can_be_saved_as(text(1))) refuse(fmt::format("it names the file \"{}\"", printable(text(1))));
    files.push_back({*place, text(1), text(2), text(3), static_cast<unsigned>(row.integer(4)) & 0666U, text(5)});
  }
  return files;
}

Time latest_time_in(sqlite::Database& database) {
  const auto latest = database.integer(
      "SELECT max(coalesce((SELECT max(clock) FROM checkpoint), 0), coalesce((SELECT max(time) FROM readings), 0))");
  return from_epoch_ms(latest.value_or(0));
}

}  // namespace

bool can_be_saved_as(const Path& name) {
  const auto is_plain = [](std::string_view part) { return !part.empty() && part != "." && part != ".."; };
  return printable(name.native(), 4096) == name.native() && std::ranges::all_of(split(name.native(), '/'), is_plain);
}

Result<> complete_backup(const Path& draft, const Label& label, const std::vector<SavedFile>& files) {
  PONDWATCH_TRY(sqlite::guard([&] { write_tables(draft, label, files); }));
  const Descriptor file(::open(draft.c_str(), O_RDWR | O_APPEND | O_NOFOLLOW | O_CLOEXEC));
  const auto bytes = ::lseek(file.get(), 0, SEEK_END);
  if (bytes < 0) return fail(file_error("write", draft));
  const auto seal = PONDWATCH_TRY(seal_for(file, static_cast<std::uintmax_t>(bytes), draft));
  if (!write_all(file, seal) || ::fsync(file.get()) != 0) return fail(file_error("write", draft));
  if (!check_seal(draft)) return fail("{} does not give back what was written to it", draft.parent_path().string());
  return {};
}

std::optional<Label> read_label(const Path& file) {
  // Opening another program's database could leave files beside it.
  std::error_code error;
  if (std::filesystem::file_size(file, error) % store::page_bytes != seal_bytes) return std::nullopt;
  const auto label = sqlite::guard([&] {
    sqlite::Database database(file, sqlite::Database::Mode::read);
    return label_in(database);
  });
  return label ? std::optional(*label) : std::nullopt;
}

Result<> check_seal(const Path& file) {
  const Descriptor opened(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  const auto bytes = ::lseek(opened.get(), 0, SEEK_END);
  if (bytes < 0) return fail(file_error("read", file));
  ::posix_fadvise(opened.get(), 0, 0, POSIX_FADV_DONTNEED);  // Or the kernel would answer from its memory.
  std::string seal(seal_bytes, '\0');
  const auto sealed = bytes - std::ssize(seal);
  if (::pread(opened.get(), seal.data(), seal.size(), sealed) != std::ssize(seal) ||
      seal != PONDWATCH_TRY(seal_for(opened, static_cast<std::uintmax_t>(sealed), file))) {
    return bad_input("{} is damaged: it has changed since it was made", file.string());
  }
  return {};
}

Result<Contents> read_backup(const Path& file) {
  PONDWATCH_TRY(store::require_database(file));
  const auto contents = sqlite::guard([&]() -> Result<Contents> {
    sqlite::Database database(file, sqlite::Database::Mode::read);
    // Damage may hide either sign.
    const bool sealed = has_own_tables(database) || std::filesystem::file_size(file) % store::page_bytes == seal_bytes;
    if (!sealed) return Contents{.reaches = latest_time_in(database)};
    PONDWATCH_TRY(check_seal(file));
    const auto label = label_in(database);
    return Contents{label, files_in(database), label.made};
  });
  if (!contents) return bad_input("{} cannot be restored: {}", file.string(), contents.error().message);
  return *contents;
}

}  // namespace pondwatch::backup
