#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "proto/base/time.hpp"
#include "proto/types/quantity.hpp"

namespace pondwatch {

// A pond's last 72 hours of temperature, oxygen and pH, one slot per sample: 13 kB, so that 10,000 ponds fit in
// memory. Only samples that held a reading are set, so a probe that reports every 15 minutes leaves most empty.
class WaterHistory {
 public:
  static constexpr Millis span = 72h;
  // How far back `held` looks: the slowest supported probe, and a little more.
  static constexpr Millis hold_limit = 36min;

  // `time` is a sample's end. Samples may come in any order; those older than `span` are dropped.
  void set(Time time, Quantity quantity, double value);

  // The value of exactly this sample, to 0.002.
  [[nodiscard]] std::optional<double> at(Time time, Quantity quantity) const;
  // The newest value at or before `time`, at most `limit` older. Never interpolated: that would leak the future.
  [[nodiscard]] std::optional<double> held(Time time, Quantity quantity, Millis limit = hold_limit) const;
  // The samples up to `end`, oldest first, with NaN for the empty ones.
  void copy(Time end, Quantity quantity, std::span<float> out) const;

 private:
  using Slot = std::array<std::int16_t, forecast_quantities.size()>;

  std::vector<Slot> slots_;  // A ring, indexed by sample number.
  std::int64_t newest_ = 0;
};

}  // namespace pondwatch
