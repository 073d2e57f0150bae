#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "proto/base/result.hpp"

namespace date {
class time_zone;
}

namespace pondwatch {

using namespace std::chrono_literals;

using Millis = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Millis>;         // UTC.
using LocalTime = std::chrono::local_time<Millis>;  // What a clock on the farm's wall shows.

// Records use `wall`, which can jump. Intervals use `steady`, which only runs forward from an arbitrary start.
struct Now {
  Time wall;
  Millis steady{};

  Now operator+(Millis span) const { return {wall + span, steady + span}; }
};

inline constexpr Millis sample_period = 2min;

// A sample covers [end - 2 min, end) and is named by its end.
constexpr Time sample_end(Time time) {
  using Samples = std::chrono::duration<std::int64_t, std::ratio<120>>;
  return std::chrono::floor<Samples>(time) + sample_period;
}

constexpr std::int64_t to_epoch_ms(Time time) { return time.time_since_epoch().count(); }
constexpr Time from_epoch_ms(std::int64_t count) { return Time{Millis{count}}; }
constexpr double to_seconds(Millis span) { return std::chrono::duration<double>(span).count(); }
constexpr double to_minutes(Millis span) { return to_seconds(span) / 60; }
constexpr double to_hours(Millis span) { return to_minutes(span) / 60; }
constexpr double to_days(Millis span) { return to_hours(span) / 24; }

// "2026-03-01T21:04:10Z", with milliseconds only where there are some.
std::string rfc3339(Time time);
// Needs "Z" or an offset. Digits past the millisecond are dropped.
std::optional<Time> parse_rfc3339(std::string_view text);

// An IANA time zone; UTC by default. Cheap to copy.
class Zone {
 public:
  static Result<Zone> find(std::string_view name);

  [[nodiscard]] std::string name() const;
  [[nodiscard]] LocalTime to_local(Time time) const;
  // A time that daylight saving skips maps to the moment of the change; a repeated one to its first occurrence,
  // or to its second with `later`.
  [[nodiscard]] Time to_utc(LocalTime time, bool later = false) const;
  [[nodiscard]] Millis time_of_day(Time time) const;
  // Local time in strftime notation, to the second.
  [[nodiscard]] std::string format(Time time, const char* pattern = "%F %R") const;

 private:
  const date::time_zone* zone_ = nullptr;
};

}  // namespace pondwatch
