#pragma once

#include <optional>

#include "proto/types/reading.hpp"

namespace pondwatch {

// Settles when one sensor's readings were taken. Its own stamps count, unless they cannot be right.
//
// The hard case is a clock that is slow, or in the wrong time zone: its readings look like a backlog. But a backlog
// arrives faster than it was measured, while these keep the same distance from the present.
class DeviceClock {
 public:
  Time settle(const Reading& reading, Time received);

 private:
  struct Lag {
    Millis amount;
    Time since;
    int readings = 1;
    bool is_skew = false;
  };
  // Readings that arrive together, as from a logger that uploads now and then.
  struct Batch {
    Time received;
    Millis least_lag;
  };

  bool stands_still(const Reading& reading, Time received);
  bool lags_steadily(Millis lag, Time received);
  std::optional<Millis> batch_skew(Millis lag, Time received);

  Time last_stamp_;
  Time first_heard_;  // With that stamp.
  Values last_values_;
  bool stopped_ = false;
  std::optional<Lag> lag_;
  std::optional<Batch> batch_;
  std::optional<Batch> batch_before_;
  std::optional<Millis> batch_skew_;
};

}  // namespace pondwatch
