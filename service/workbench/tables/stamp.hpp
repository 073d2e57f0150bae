#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "proto/base/time.hpp"

// One cell's date and time, before the column has settled what its numbers mean.
namespace pondwatch {

enum class DateOrder : std::uint8_t { dmy, mdy, ymd };

struct Stamp {
  std::array<int, 3> parts{};      // As written.
  std::optional<DateOrder> order;  // Where the cell itself shows it.
  bool long_year_last = false;     // The third part has four digits.
  bool dotted = false;             // As in 31.01.2024.
  bool counted = false;            // A Unix time or a spreadsheet's day number.
  std::optional<Millis> clock;
  std::optional<Millis> offset;

  // Midnight, or nullopt if there is no such day. `assumed` counts only where the cell shows no order.
  [[nodiscard]] std::optional<LocalTime> day(DateOrder assumed) const;
  // Whether there is such a day in any order.
  [[nodiscard]] bool exists() const { return day(DateOrder::dmy) || day(DateOrder::mdy) || day(DateOrder::ymd); }
};

// `farm_zone` settles a zone's abbreviation.
std::optional<Stamp> read_stamp(std::string_view text, const Zone& farm_zone = {});
// With a strptime pattern that covers the whole text.
std::optional<Stamp> read_stamp_as(std::string_view text, const std::string& pattern);
// A time of day alone: only `clock` and `offset` are set.
std::optional<Stamp> read_clock(std::string_view text, const Zone& farm_zone = {});

}  // namespace pondwatch
