#include "proto/sqlite/sqlite.hpp"

#include <sqlite3.h>

#include <vector>

namespace pondwatch::sqlite {
namespace {

[[noreturn]] void throw_about(sqlite3* handle, Exception::Kind kind, std::string_view problem) {
  const char* file = sqlite3_db_filename(handle, "main");
  throw Exception(kind, fmt::format("{}: {}", file == nullptr ? "database" : file, problem));
}

void check_code(sqlite3* handle, int code) {
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return;
  using Kind = Exception::Kind;
  const auto kind = code == SQLITE_BUSY                               ? Kind::busy
                    : code == SQLITE_CORRUPT || code == SQLITE_NOTADB ? Kind::damaged
                                                                      : Kind::other;
  throw_about(handle, kind, sqlite3_errmsg(handle));
}

void check_code(sqlite3_stmt* statement, int code) { check_code(sqlite3_db_handle(statement), code); }

void call_function(sqlite3_context* context, int count, sqlite3_value** arguments) {
  std::vector<Value> values;
  for (auto* argument : std::span(arguments, static_cast<std::size_t>(count))) {
    auto& value = values.emplace_back();
    if (sqlite3_value_type(argument) == SQLITE_INTEGER) {
      value = static_cast<std::int64_t>(sqlite3_value_int64(argument));
    } else if (const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(argument))) {
      value = std::string(text, static_cast<std::size_t>(sqlite3_value_bytes(argument)));
    }
  }
  sqlite3_result_int64(context, reinterpret_cast<Database::Function>(sqlite3_user_data(context))(values));
}

}  // namespace

Query::Query(sqlite3_stmt* statement) : statement_(statement, [](sqlite3_stmt* used) { sqlite3_reset(used); }) {}

bool Query::next() {
  const int code = sqlite3_step(statement_.get());
  check_code(statement_.get(), code);
  return code == SQLITE_ROW;
}

bool Query::is_null(int column) const { return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL; }
std::int64_t Query::integer(int column) const { return sqlite3_column_int64(statement_.get(), column); }
double Query::real(int column) const { return sqlite3_column_double(statement_.get(), column); }

std::string_view Query::text(int column) const {
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(statement_.get(), column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void Query::bind_next(std::nullopt_t) { check_code(statement_.get(), sqlite3_bind_null(statement_.get(), ++bound_)); }

void Query::bind_next(std::int64_t value) {
  check_code(statement_.get(), sqlite3_bind_int64(statement_.get(), ++bound_, value));
}

void Query::bind_next(double value) {
  check_code(statement_.get(), sqlite3_bind_double(statement_.get(), ++bound_, value));
}

void Query::bind_next(std::string_view value) {
  // A null pointer would bind NULL rather than empty text.
  check_code(statement_.get(), sqlite3_bind_text64(statement_.get(), ++bound_, value.empty() ? "" : value.data(),
                                                   value.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
}

Database::Database(const Path& file, Mode mode, Millis patience) : handle_(nullptr, sqlite3_close) {
  const int access = mode == Mode::read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  sqlite3* opened = nullptr;
  const int code = sqlite3_open_v2(file.c_str(), &opened, access | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(opened);
  if (code != SQLITE_OK) throw Exception(Exception::Kind::other, file_error("open", file).message);
  set_patience(patience);
}

void Database::execute(const std::string& script) {
  check_code(handle_.get(), sqlite3_exec(handle_.get(), script.c_str(), nullptr, nullptr, nullptr));
}

int Database::changes() const { return sqlite3_changes(handle_.get()); }

void Database::set_patience(Millis patience) {
  sqlite3_busy_timeout(handle_.get(), static_cast<int>(patience.count()));
}

void Database::define_function(const char* name, Function function) {
  check_code(handle_.get(),
             sqlite3_create_function(handle_.get(), name, -1, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                     reinterpret_cast<void*>(function), call_function, nullptr, nullptr));
}

void Database::stop_on(std::stop_token stop) {
  constexpr int steps_between_looks = 10000;
  stop_ = std::move(stop);
  sqlite3_progress_handler(
      handle_.get(), steps_between_looks,
      [](void* token) { return static_cast<std::stop_token*>(token)->stop_requested() ? 1 : 0; }, &stop_);
  // An integrity check is one long step, which only this ends.
  interrupter_ = std::make_unique<std::stop_callback<std::function<void()>>>(
      stop_, [handle = handle_.get()] { sqlite3_interrupt(handle); });
}

std::size_t Database::version(std::int32_t application_id, std::size_t newest) {
  auto header = query(
      "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema) "
      "FROM pragma_user_version, pragma_application_id");
  header.next();
  const auto found = static_cast<std::size_t>(header.integer(0));
  const bool ours = header.integer(1) == application_id || header.integer(2) == 0;
  if (ours && found <= newest) return found;
  leave_untouched();
  throw_about(handle_.get(), Exception::Kind::foreign,
              found <= newest ? "not a pondwatch database; it was left untouched"
                              : fmt::format("written by a newer pondwatch (format {}; this version reads up to {}). "
                                            "It was left untouched: upgrade pondwatch, or restore a backup",
                                            found, newest));
}

void Database::migrate(std::int32_t application_id, std::span<const std::string_view> migrations) {
  const auto found = version(application_id, migrations.size());
  execute("PRAGMA journal_mode = WAL");
  for (auto step = found; step < migrations.size(); ++step) {
    Transaction transaction(*this);
    if (version(application_id, migrations.size()) > step) continue;  // Another process was quicker.
    execute(fmt::format("{}; PRAGMA application_id = {}; PRAGMA user_version = {}", migrations[step], application_id,
                        step + 1));
    transaction.commit();
  }
}

void Database::leave_untouched() { sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr); }

sqlite3_stmt* Database::prepared(std::string_view sql) {
  if (const auto found = statements_.find(sql); found != statements_.end()) return found->second.get();
  sqlite3_stmt* statement = nullptr;
  check_code(handle_.get(), sqlite3_prepare_v3(handle_.get(), sql.data(), static_cast<int>(sql.size()),
                                               SQLITE_PREPARE_PERSISTENT, &statement, nullptr));
  statements_.try_emplace(std::string(sql), statement, sqlite3_finalize);
  return statement;
}

Transaction::Transaction(Database& database, Database::Mode mode) : database_(database) {
  database_.run(mode == Database::Mode::write ? "BEGIN IMMEDIATE" : "BEGIN");
}

Transaction::~Transaction() {
  auto* handle = database_.handle_.get();
  if (sqlite3_get_autocommit(handle) == 0) sqlite3_exec(handle, "ROLLBACK", nullptr, nullptr, nullptr);
}

void Transaction::commit() { database_.run("COMMIT"); }

}  // namespace pondwatch::sqlite
