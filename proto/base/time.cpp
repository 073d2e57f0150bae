#include "proto/base/time.hpp"

#include <date/tz.h>

#include "proto/base/strings.hpp"

namespace pondwatch {
namespace {

// The number written with exactly `count` digits at `start`, else -1.
int digits_at(std::string_view text, std::size_t start, std::size_t count) {
  if (start + count > text.size()) return -1;
  int value = 0;
  for (const char digit : text.substr(start, count)) {
    if (digit < '0' || digit > '9') return -1;
    value = value * 10 + (digit - '0');
  }
  return value;
}

std::optional<Millis> parse_utc_offset(std::string_view text) {
  if (text == "Z" || text == "z") return 0ms;
  if (text.size() != 6 || (text[0] != '+' && text[0] != '-') || text[3] != ':') return std::nullopt;
  const int hours = digits_at(text, 1, 2);
  const int minutes = digits_at(text, 4, 2);
  if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59) return std::nullopt;
  return (hours * 1h + minutes * 1min) * (text[0] == '-' ? -1 : 1);
}

}  // namespace

// Both directions avoid date's streams, which would cost more than the rest of a reading's handling.
std::string rfc3339(Time time) {
  const auto midnight = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day day(midnight);
  const std::chrono::hh_mm_ss clock(time - midnight);
  const auto fraction = clock.subseconds().count();
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}{}Z", static_cast<int>(day.year()),
                     static_cast<unsigned>(day.month()), static_cast<unsigned>(day.day()), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count(),
                     fraction == 0 ? "" : fmt::format(".{:03}", fraction));
}

std::optional<Time> parse_rfc3339(std::string_view text) {
  if (text.size() < 20 || text[4] != '-' || text[7] != '-' || text[13] != ':' || text[16] != ':' ||
      (text[10] != 'T' && text[10] != 't' && text[10] != ' ')) {
    return std::nullopt;
  }
  const int year = digits_at(text, 0, 4);
  const int month = digits_at(text, 5, 2);
  const int day = digits_at(text, 8, 2);
  const int hour = digits_at(text, 11, 2);
  const int minute = digits_at(text, 14, 2);
  const int second = digits_at(text, 17, 2);
  if (std::min({year, month, day, hour, minute, second}) < 0 || hour > 23 || minute > 59 || second > 60) {
    return std::nullopt;
  }
  const auto calendar_day = std::chrono::year(year) / month / day;
  std::size_t end = 19;
  Millis fraction{};
  if (text[end] == '.') {
    for (Millis place = 100ms; digits_at(text, ++end, 1) >= 0; place /= 10) fraction += place * (text[end] - '0');
    if (end == 20) return std::nullopt;
  }
  const auto offset = parse_utc_offset(text.substr(end));
  if (!offset || !calendar_day.ok()) return std::nullopt;
  return std::chrono::sys_days(calendar_day) + hour * 1h + minute * 1min + second * 1s + fraction - *offset;
}

Result<Zone> Zone::find(std::string_view name) {
  Zone zone;
  if (name == "UTC") return zone;
  try {
    zone.zone_ = date::locate_zone(std::string(name));
  } catch (const std::runtime_error&) {
    return bad_input("unknown time zone \"{}\"; use an IANA name such as Asia/Kolkata or UTC", printable(name));
  }
  return zone;
}

std::string Zone::name() const { return zone_ == nullptr ? "UTC" : zone_->name(); }

LocalTime Zone::to_local(Time time) const {
  return LocalTime{zone_ == nullptr ? time.time_since_epoch() : zone_->to_local(time).time_since_epoch()};
}

Time Zone::to_utc(LocalTime time, bool later) const {
  if (zone_ == nullptr) return Time{time.time_since_epoch()};
  return zone_->to_sys(date::local_time<Millis>{time.time_since_epoch()},
                       later ? date::choose::latest : date::choose::earliest);
}

Millis Zone::time_of_day(Time time) const {
  const auto local = to_local(time);
  return local - std::chrono::floor<std::chrono::days>(local);
}

std::string Zone::format(Time time, const char* pattern) const {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(to_local(time).time_since_epoch());
  return date::format(pattern, date::local_seconds{seconds});
}

}  // namespace pondwatch
