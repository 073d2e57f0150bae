#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "proto/base/time.hpp"
#include "proto/types/quantity.hpp"

namespace pondwatch {

// A pond's last two days of temperature, oxygen and pH, one slot per sample: about 6 kB, so that 10,000 ponds fit in
// memory. Only samples that held a reading are set, so a probe that reports every 15 minutes leaves most empty.
// Copies share their slots until one is set, so that a reload does not need the memory twice.
class WaterHistory {
 public:
  static constexpr Millis span = 50h;  // A forecast reads the last 49 hours and 36 minutes.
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
  static constexpr std::int64_t block_samples = 125;
  static constexpr std::int64_t block_count = span / sample_period / block_samples + 1;
  using Block = std::array<std::array<std::int16_t, block_samples>, forecast_quantities.size()>;
  struct Blocks {
    std::array<std::string, block_count> packed;  // A ring, indexed by block number.
    Block open;                                   // The one that was set last, which is not among those.
    std::int64_t open_number = 0;
  };

  static std::string pack(const Block& block);
  static Block unpack(const std::string& bytes);
  [[nodiscard]] Block block(std::int64_t number) const;

  std::shared_ptr<Blocks> blocks_;
  std::int64_t newest_ = 0;
};

}  // namespace pondwatch
