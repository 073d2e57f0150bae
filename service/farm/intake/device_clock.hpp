#pragma once

#include <optional>

#include "proto/base/time.hpp"

namespace pondwatch {

// Settles when one sensor's readings were taken. Its own stamps count, unless they cannot be right.
//
// The hard case is a clock that is slow, or in the wrong time zone: its readings look like a backlog, which raises no
// alarm. But a backlog arrives faster than it was measured, while these keep the same distance from the present.
class DeviceClock {
 public:
  Time settle(std::optional<Time> stamp, Time received);

 private:
  struct Lag {
    Millis amount;
    Time since;
    int readings = 1;
    bool is_skew = false;
  };
  std::optional<Lag> lag_;
};

}  // namespace pondwatch
