#include "service/workbench/tables/stamp.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <utility>

#include "proto/base/strings.hpp"
#include "service/text/cells.hpp"
#include "service/workbench/tables/date_words.hpp"
#include "service/workbench/tables/file_zone.hpp"

namespace pondwatch {
namespace {

constexpr std::size_t longest_stamp_bytes = 80;

// Reads a cell from left to right. date::parse over a list of formats is no substitute: it is ten times slower, and
// reads 10:61 as 11:01 and 123 as 12:03.
class StampScanner {
 public:
  explicit StampScanner(std::string_view text) : rest_(trim(text)) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }
  [[nodiscard]] bool at_clock() const { return digits() > 0 && rest_.substr(digits()).starts_with(':'); }
  void skip(std::string_view marks) { rest_.remove_prefix(std::min(rest_.find_first_not_of(marks), rest_.size())); }

  bool date(Stamp& stamp) {
    skip(" ,");
    const auto length = digits();
    if (length == 8 || length == 12 || length == 14) {  // 20240131, perhaps with its time.
      stamp.parts = {take(4), take(2), take(2)};
      stamp.order = DateOrder::ymd;
      return true;
    }
    stamp.dotted = rest_.substr(length).starts_with('.');
    if (length == 4) stamp.order = DateOrder::ymd;
    if (!date_part(stamp, 0)) return false;
    skip("-/. ,");
    if (!date_part(stamp, 1)) return false;
    skip("-/. ,");
    if (done() && length == 4) {  // A month, as in 2024-03.
      stamp.parts[2] = 1;
      return true;
    }
    stamp.long_year_last = digits() == 4;
    return !at_clock() && date_part(stamp, 2);
  }

  bool clock(Stamp& stamp) {
    skip(" ,t_");
    if (eat("at ") || eat("- ")) skip(" ");
    auto half = half_of_day();  // Chinese puts it first.
    std::array<int, 3> parts{};
    const auto count = clock_parts(parts);
    const auto fraction = count == 3 ? second_fraction() : 0ms;
    if (half.empty()) half = half_of_day();

    auto [hour, minute, second] = parts;
    const std::size_t parts_needed = half.empty() ? 2 : 1;  // "3pm" is a time, but "3" is not.
    if (count < parts_needed || minute > 59 || second > 60 || (half == "am" && hour > 12)) return false;
    if (!half.empty() && hour <= 12) hour = hour % 12 + (half == "pm" ? 12 : 0);
    stamp.clock = hour * 1h + minute * 1min + second * 1s + fraction;
    return *stamp.clock <= 24h;
  }

  // Whatever is left must be a zone. A name after an offset, as in "+0800 CST", adds nothing.
  bool zone(Stamp& stamp, const Zone& farm_zone) {
    skip(" ");
    if (done()) return true;
    stamp.offset = read_utc_offset(rest_, farm_zone);
    const auto offset = rest_.substr(0, rest_.find_first_of(" ["));
    if (!stamp.offset && !offset.empty() && is_ascii_digit(offset.back()))
      stamp.offset = read_utc_offset(offset, farm_zone);
    return stamp.offset.has_value();
  }

 private:
  [[nodiscard]] std::size_t digits() const {
    return static_cast<std::size_t>(std::ranges::find_if_not(rest_, is_ascii_digit) - rest_.begin());
  }
  [[nodiscard]] std::string_view word() const {
    return {rest_.begin(), std::ranges::find_if_not(rest_, is_ascii_letter)};
  }

  bool eat(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  int take(std::size_t count) {
    int value = 0;
    for (const char digit : rest_.substr(0, count)) value = value * 10 + (digit - '0');
    rest_.remove_prefix(count);
    return value;
  }

  bool date_part(Stamp& stamp, std::size_t index) {
    if (const auto length = digits(); length == 1 || length == 2 || (length == 4 && index != 1)) {
      stamp.parts.at(index) = take(length);
      if (is_one_of(word(), {"st", "nd", "rd", "th"})) rest_.remove_prefix(2);
      return true;
    }
    const int month = month_of_name(word());
    if (month == 0 || index == 2 || stamp.order == DateOrder::mdy) return false;
    rest_.remove_prefix(word().size());
    stamp.parts.at(index) = month;
    if (!stamp.order) stamp.order = index == 0 ? DateOrder::mdy : DateOrder::dmy;
    return true;
  }

  // Reads 1504, 150405, 15:04:05, 15.04, 15h04 or 3. Returns how many parts there were.
  std::size_t clock_parts(std::array<int, 3>& parts) {
    const auto length = digits();
    std::size_t count = 0;
    if (length == 4 || length == 6) {
      while (digits() > 0) parts.at(count++) = take(2);
      return count;
    }
    if (length != 1 && length != 2) return 0;
    parts[count++] = take(length);
    if (word() == "h" && eat("h")) {
      if (digits() == 2) parts[1] = take(2);
      return 2;
    }
    const std::string_view mark = rest_.starts_with('.') ? "." : ":";
    while (count < 3 && eat(mark) && (digits() == 1 || digits() == 2)) {
      if (mark == "." && digits() == 1) return 0;  // 1.5 is a number.
      parts.at(count++) = take(digits());
    }
    return count;
  }

  Millis second_fraction() {
    Millis fraction{};
    if (!eat(".") && !eat(",")) return fraction;
    for (Millis place = 100ms; digits() > 0; place /= 10) fraction += place * take(1);
    return fraction;
  }

  // "am", "pm" or nothing.
  std::string_view half_of_day() {
    skip(" ");
    const auto half = word();
    if (half != "am" && half != "pm") return {};
    rest_.remove_prefix(2);
    skip(" ");
    return half;
  }

  std::string_view rest_;
};

Stamp counted_stamp(Millis since_1970, std::optional<Millis> offset) {
  const auto days = std::chrono::floor<std::chrono::days>(since_1970);
  const std::chrono::year_month_day day{std::chrono::sys_days(days)};
  return {.parts = {static_cast<int>(day.year()), static_cast<int>(static_cast<unsigned>(day.month())),
                    static_cast<int>(static_cast<unsigned>(day.day()))},
          .order = DateOrder::ymd,
          .counted = true,
          .clock = since_1970 - days,
          .offset = offset};
}

// The units of Unix time do not overlap between 1990 and 2100, nor do they meet dates written as 20240408.
std::optional<Stamp> read_counted_stamp(std::string_view text) {
  const auto number = read_number(text);
  const auto value = number.with_point ? number.with_point : number.with_comma;
  if (!value) return std::nullopt;
  constexpr double start_of_1990 = 631'152'000;
  constexpr double start_of_2100 = 4'102'444'800;
  for (const double per_second : {1.0, 1e3, 1e6, 1e9}) {
    const double seconds = *value / per_second;
    if (seconds < start_of_1990 || seconds >= start_of_2100) continue;
    return counted_stamp(Millis(std::llround(seconds * 1e6) / 1000), 0ms);
  }
  constexpr double spreadsheet_day_of_1970 = 25569;
  if (*value < 15'000 || *value > 73'050) return std::nullopt;  // Outside 1941 to 2099.
  auto stamp = counted_stamp(std::llround((*value - spreadsheet_day_of_1970) * 86400) * 1s, std::nullopt);
  if (*value == std::floor(*value)) stamp.clock.reset();
  return stamp;
}

}  // namespace

std::optional<LocalTime> Stamp::day(DateOrder assumed) const {
  const auto used = order.value_or(assumed);
  if (used == DateOrder::ymd && long_year_last) return std::nullopt;
  auto [day_of_month, month, year] = parts;
  if (used == DateOrder::mdy) std::swap(day_of_month, month);
  if (used == DateOrder::ymd) std::swap(day_of_month, year);
  if (year < 100 && !long_year_last) year += year < 69 ? 2000 : 1900;
  if (year < 1800 || year > 2200 || month > 12 || day_of_month > 31) return std::nullopt;
  const auto date = std::chrono::year(year) / month / day_of_month;
  return date.ok() ? std::optional<LocalTime>(std::chrono::local_days(date)) : std::nullopt;
}

std::optional<Stamp> read_stamp(std::string_view text, const Zone& farm_zone) {
  if (text.size() > longest_stamp_bytes) return std::nullopt;
  if (text.find_first_of("-/:") == std::string_view::npos) {
    if (const auto counted = read_counted_stamp(text)) return counted;
  }
  const auto western = western_stamp(text);
  StampScanner scanner(western);
  Stamp stamp;
  if (scanner.at_clock() && !scanner.clock(stamp)) return std::nullopt;
  if (!scanner.date(stamp)) return std::nullopt;
  scanner.skip(" .");
  if (!stamp.clock && !scanner.done() && !scanner.clock(stamp)) return std::nullopt;
  return scanner.zone(stamp, farm_zone) ? std::optional(stamp) : std::nullopt;
}

std::optional<Stamp> read_stamp_as(std::string_view text, const std::string& pattern) {
  const std::string terminated(text);
  std::tm fields{};
  fields.tm_mday = 1;
  fields.tm_hour = -1;
  const char* end = ::strptime(terminated.c_str(), pattern.c_str(), &fields);
  const bool has_year = fields.tm_year != 0 && fields.tm_year >= -100;  // Counted from 1900.
  if (end != terminated.c_str() + terminated.size() || !has_year) return std::nullopt;
  Stamp stamp{.parts = {fields.tm_year + 1900, fields.tm_mon + 1, fields.tm_mday}, .order = DateOrder::ymd};
  if (fields.tm_hour >= 0) stamp.clock = fields.tm_hour * 1h + fields.tm_min * 1min + fields.tm_sec * 1s;
  // For %s, strptime goes through this machine's zone and reports its offset.
  if (pattern.find("%z") != pattern.npos || pattern.find("%s") != pattern.npos) stamp.offset = fields.tm_gmtoff * 1s;
  return stamp;
}

std::optional<Stamp> read_clock(std::string_view text, const Zone& farm_zone) {
  if (text.size() > longest_stamp_bytes) return std::nullopt;
  const auto western = western_stamp(text);
  // 0.25 may be a spreadsheet's 06:00.
  if (western.starts_with("0.") && parse_finite(western)) return std::nullopt;
  StampScanner scanner(western);
  Stamp stamp;
  return scanner.clock(stamp) && scanner.zone(stamp, farm_zone) ? std::optional(stamp) : std::nullopt;
}

}  // namespace pondwatch
