#pragma once

#include <optional>

#include "proto/base/time.hpp"

namespace pondwatch {

// The only reader of the machine's clocks. Copies tell the same time. Safe from any thread.
class Clock {
 public:
  // The machine's own time.
  Clock() = default;
  // For the demo and tests: starts at `start` and runs `speed` times as fast.
  Clock(Time start, double speed);

  [[nodiscard]] Now now() const;
  // How long to really wait for `span` to pass on this clock.
  [[nodiscard]] std::chrono::microseconds real(Millis span) const;

 private:
  std::optional<Time> start_;
  double speed_ = 1;
  std::chrono::steady_clock::time_point origin_ = std::chrono::steady_clock::now();
};

}  // namespace pondwatch
