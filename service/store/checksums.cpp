#include "service/store/checksums.hpp"

#include <sodium/crypto_shorthash.h>

#include <algorithm>

namespace pondwatch::store {

std::string CheckedTable::into() const {
  std::string parameters = "?1";
  for (int number = 2; number <= std::ranges::count(columns, ',') + 1; ++number) {
    parameters += fmt::format(", ?{}", number);
  }
  return fmt::format("INTO {0} ({1}, checksum) VALUES ({2}, row_checksum({2}))", name, columns, parameters);
}

std::string CheckedTable::intact() const { return fmt::format("coalesce(checksum = row_checksum({}), true)", columns); }

void CheckedTable::seal(sqlite::Database& database, std::string_view condition,
                        std::optional<std::string_view> argument) const {
  database.run(fmt::format("UPDATE {} SET checksum = row_checksum({}) WHERE {}", name, columns, condition), argument);
}

std::int64_t row_checksum(std::span<const sqlite::Value> values) {
  std::string bytes;
  for (const auto& value : values) {
    if (const auto* number = std::get_if<std::int64_t>(&value)) bytes += std::to_string(*number);
    if (const auto* text = std::get_if<std::string>(&value)) bytes += fmt::format("{}:{}", text->size(), *text);
    bytes += ',';
  }
  constexpr std::array<unsigned char, crypto_shorthash_KEYBYTES> no_key{};
  std::uint64_t sum = 0;
  crypto_shorthash(reinterpret_cast<unsigned char*>(&sum), reinterpret_cast<const unsigned char*>(bytes.data()),
                   bytes.size(), no_key.data());
  return static_cast<std::int64_t>(sum);
}

void define_row_checksum(sqlite::Database& database) { database.define_function("row_checksum", row_checksum); }

}  // namespace pondwatch::store
