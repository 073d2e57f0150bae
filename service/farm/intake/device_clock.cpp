#include "service/farm/intake/device_clock.hpp"

#include <algorithm>

#include "service/farm/water/probe_track.hpp"

namespace pondwatch {

Time DeviceClock::settle(std::optional<Time> stamp, Time received) {
  // Clocks that lost their power start in 1970, 1980 or 2000.
  constexpr Time earliest = std::chrono::sys_days{std::chrono::year{2005} / 1 / 1};
  constexpr Millis shortest_proof = 20s;
  if (!stamp || *stamp < earliest || *stamp > received + late_after) return received;
  const auto amount = received - *stamp;
  if (amount <= late_after) {
    lag_.reset();
    return *stamp;
  }
  const auto watched = lag_ ? received - lag_->since : 0ms;
  const auto jitter = lag_ && lag_->is_skew ? late_after : std::clamp<Millis>(watched / 4, 1500ms, late_after);
  if (!lag_ || std::chrono::abs(amount - lag_->amount) > jitter) {
    lag_ = Lag{amount, received};
    return *stamp;
  }
  lag_->readings = std::min(lag_->readings + 1, 3);
  // Two readings prove it when they are far apart, so that a slow probe does not stay unheard for an hour.
  lag_->is_skew = lag_->is_skew || (watched >= shortest_proof && (lag_->readings == 3 || watched >= late_after));
  if (!lag_->is_skew) return *stamp;
  lag_->amount = amount;  // Follows its drift.
  return received;
}

}  // namespace pondwatch
