#pragma once

#include <array>

#include "proto/sqlite/sqlite.hpp"

// The rows that decide what is fed carry a checksum, which every read compares. One without a checksum, as in an
// earlier format, is believed.
namespace pondwatch::store {

struct CheckedTable {
  std::string_view name;
  std::string_view columns;  // Stored checksums depend on these and their order.

  // SQL: an insert of a parameter for each column, to follow "INSERT OR …".
  [[nodiscard]] std::string into() const;
  // SQL: whether the row is as it was written.
  [[nodiscard]] std::string intact() const;
  // After rows were changed by an UPDATE.
  void seal(sqlite::Database& database, std::string_view condition, std::optional<std::string_view> argument) const;
};

inline constexpr CheckedTable checked_records{"records", "number, pond, id, received, verdict, question, json"};
inline constexpr CheckedTable checked_meals{"meals", "pond, id, time, command_json, result_json"};
inline constexpr CheckedTable checked_outbox{"outbox", "id, topic, payload, expires"};
inline constexpr std::array checked_tables{checked_records, checked_meals, checked_outbox};

// The SQL function `row_checksum`.
void define_row_checksum(sqlite::Database& database);
std::int64_t row_checksum(std::span<const sqlite::Value> values);

}  // namespace pondwatch::store
