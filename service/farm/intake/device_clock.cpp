#include "service/farm/intake/device_clock.hpp"

#include <algorithm>

#include "service/farm/water/rhythm.hpp"

namespace pondwatch {

Time DeviceClock::settle(const Reading& reading, Time received) {
  // Clocks that lost their power start in 1970, 1980 or 2000.
  constexpr Time earliest = std::chrono::sys_days{std::chrono::year{2005} / 1 / 1};
  const auto stamp = reading.time;
  if (!stamp || *stamp < earliest || *stamp > received + late_after) return received;
  if (is_hand(reading.sensor)) return *stamp;  // A person means the time that they type.
  const auto lag = received - *stamp;
  const bool stopped = stands_still(reading, received);
  const bool behind = lags_steadily(lag, received);
  const auto skew = batch_skew(lag, received);
  if (stopped || behind) return received;
  return skew ? std::min(*stamp + *skew, received) : *stamp;
}

// The same stamp with another value. With the same values it is a repeat, or a gateway resending what it has.
bool DeviceClock::stands_still(const Reading& reading, Time received) {
  if (*reading.time != last_stamp_) {
    last_stamp_ = *reading.time;
    first_heard_ = received;
    last_values_ = {};
    stopped_ = false;
  }
  for (const auto quantity : measured_quantities) {
    const auto value = reading.values[quantity];
    if (!value) continue;
    const bool changed = last_values_[quantity] && last_values_[quantity] != value;
    // In a backlog, two readings may share a second or a minute.
    stopped_ = stopped_ || (changed && received - first_heard_ >= 1s);
    last_values_[quantity] = value;
  }
  return stopped_;
}

bool DeviceClock::lags_steadily(Millis lag, Time received) {
  constexpr Millis shortest_proof = 20s;
  if (lag <= late_after) {
    lag_.reset();
    return false;
  }
  const auto watched = lag_ ? received - lag_->since : 0ms;
  const auto jitter = lag_ && lag_->is_skew ? late_after : std::clamp<Millis>(watched / 4, 1500ms, late_after);
  if (!lag_ || std::chrono::abs(lag - lag_->amount) > jitter) {
    lag_ = Lag{lag, received};
    return false;
  }
  lag_->readings = std::min(lag_->readings + 1, 3);
  // Two readings prove it when they are far apart, so that a slow probe does not stay unheard for an hour.
  lag_->is_skew = lag_->is_skew || (watched >= shortest_proof && (lag_->readings == 3 || watched >= late_after));
  if (lag_->is_skew) lag_->amount = lag;  // Follows its drift.
  return lag_->is_skew;
}

// Two batches whose newest readings were equally far behind give the error for the next.
std::optional<Millis> DeviceClock::batch_skew(Millis lag, Time received) {
  constexpr Millis within_one_batch = 5s;
  if (batch_ && received - batch_->received >= within_one_batch) {
    const auto apart = batch_before_ ? batch_->received - batch_before_->received : 0ms;
    const bool steady = apart >= 1min && std::chrono::abs(batch_->least_lag - batch_before_->least_lag) <= apart / 4;
    batch_skew_ = steady && batch_->least_lag > news_limit ? std::optional(batch_->least_lag) : std::nullopt;
    batch_before_ = std::exchange(batch_, std::nullopt);
  }
  batch_ = Batch{received, batch_ ? std::min(batch_->least_lag, lag) : lag};
  if (lag <= news_limit) batch_skew_.reset();
  return batch_skew_;
}

}  // namespace pondwatch
