#include "service/farm/water/rounds.hpp"

#include <algorithm>

namespace pondwatch {

Time round_after(const PondSettings& pond, const Zone& zone, Time reading) {
  constexpr Millis without_round_times = 16h;  // From an afternoon's reading to the next morning's.
  constexpr Millis earliest_start = 90min;
  const auto today = std::chrono::floor<std::chrono::days>(zone.to_local(reading));
  auto previous = reading - 48h;
  for (int day = -1; day <= 2; ++day) {
    for (const auto time_of_day : pond.rounds) {
      const auto round = zone.to_utc(today + day * 24h + time_of_day);
      if (reading < round - std::min(earliest_start, (round - previous) / 2)) return round;
      previous = round;
    }
  }
  return reading + without_round_times;
}

}  // namespace pondwatch
