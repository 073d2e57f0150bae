#pragma once

#include <concepts>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <variant>

#include "proto/base/time.hpp"
#include "proto/system/files.hpp"

struct sqlite3;
struct sqlite3_stmt;

// Ownership and binding for SQLite. Everything here throws sqlite::Exception; guard() turns that into a Result at
// the edge of an adapter. A Database is for one thread at a time.
namespace pondwatch::sqlite {

class Exception : public std::runtime_error {
 public:
  enum class Kind { other, busy, damaged, foreign };  // `foreign`: another program's file, or a newer version's.

  Exception(Kind kind, const std::string& message) : std::runtime_error(message), kind(kind) {}
  Kind kind;
};

template <class Work>
auto guard(Work work) -> Result<decltype(work())> {
  try {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return {};
    } else {
      return work();
    }
  } catch (const Exception& error) {
    return fail(Error{.message = error.what(), .damaged = error.kind == Exception::Kind::damaged});
  }
}

// NULL, an integer or text: all that we store.
using Value = std::variant<std::monostate, std::int64_t, std::string>;

// One use of a prepared statement.
class Query {
 public:
  explicit Query(sqlite3_stmt* statement);

  // Binds the next parameters. A Time is stored as Unix milliseconds, and nullopt as NULL.
  template <class... Args>
  Query& bind(const Args&... args) {
    (bind_next(args), ...);
    return *this;
  }

  // Steps to the next row; false at the end.
  bool next();

  [[nodiscard]] bool is_null(int column) const;
  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] double real(int column) const;
  [[nodiscard]] std::string_view text(int column) const;  // Valid until next().
  [[nodiscard]] Time time(int column) const { return from_epoch_ms(integer(column)); }

 private:
  void bind_next(std::nullopt_t);
  void bind_next(std::int64_t value);
  void bind_next(double value);
  void bind_next(std::string_view value);
  void bind_next(Time value) { bind_next(to_epoch_ms(value)); }
  template <std::same_as<Value> T>
  void bind_next(const T& value) {
    if (const auto* number = std::get_if<std::int64_t>(&value)) return bind_next(*number);
    const auto* text = std::get_if<std::string>(&value);
    text != nullptr ? bind_next(*text) : bind_next(std::nullopt);
  }
  template <std::integral T>
  void bind_next(T value) {
    bind_next(static_cast<std::int64_t>(value));
  }
  template <class T>
  void bind_next(const std::optional<T>& value) {
    value ? bind_next(*value) : bind_next(std::nullopt);
  }

  std::unique_ptr<sqlite3_stmt, void (*)(sqlite3_stmt*)> statement_;  // Resets it; the Database owns it.
  int bound_ = 0;
};

class Database {
 public:
  enum class Mode { read, write };  // `write` creates a missing file.

  // ":memory:" is a database in memory. `patience` is how long to wait for another process's lock.
  Database(const Path& file, Mode mode, Millis patience = 5s);

  void execute(const std::string& script);

  // Statements are prepared once and kept, so values belong in `args`, never in `sql`.
  template <class... Args>
  Query query(std::string_view sql, const Args&... args) {
    Query result(prepared(sql));
    result.bind(args...);
    return result;
  }

  // Returns the number of rows changed.
  template <class... Args>
  int run(std::string_view sql, const Args&... args) {
    query(sql, args...).next();
    return changes();
  }

  // The first column of the first row; nullopt without a row, or for NULL.
  template <class... Args>
  std::optional<std::int64_t> integer(std::string_view sql, const Args&... args) {
    auto row = query(sql, args...);
    return row.next() && !row.is_null(0) ? std::optional(row.integer(0)) : std::nullopt;
  }

  [[nodiscard]] int changes() const;
  void set_patience(Millis patience);
  // For this connection's SQL, with any number of arguments.
  using Function = std::int64_t (*)(std::span<const Value>);
  void define_function(const char* name, Function function);
  // Once a stop is requested, statements fail, even in the middle.
  void stop_on(std::stop_token stop);

  // The number of migrations applied. Throws `foreign` for another application's file or a version above `newest`.
  std::size_t version(std::int32_t application_id, std::size_t newest);
  // Checks the version, switches to write-ahead logging and applies the missing migrations, each atomically.
  void migrate(std::int32_t application_id, std::span<const std::string_view> migrations);
  // Closing will not move the write-ahead log into the file.
  void leave_untouched();

 private:
  friend class Transaction;
  sqlite3_stmt* prepared(std::string_view sql);

  std::stop_token stop_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::unique_ptr<std::stop_callback<std::function<void()>>> interrupter_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>, std::less<>> statements_;
};

// Rolls back unless committed. A `read` transaction gives several queries one snapshot.
class Transaction {
 public:
  explicit Transaction(Database& database, Database::Mode mode = Database::Mode::write);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  Database& database_;
};

}  // namespace pondwatch::sqlite
