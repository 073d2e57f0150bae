#pragma once

#include <optional>

#include "proto/base/time.hpp"
#include "proto/types/bands.hpp"

namespace pondwatch {

// Turns one quantity's risk, sample by sample, into a warning that does not flutter. The daemon and `evaluate`
// share it, so that published figures describe what operators get.
class WarningLatch {
 public:
  enum class Phase : std::uint8_t { calm, warning, recovering };
  struct Measured {
    Level level = Level::unknown;
    double headroom = 0;  // To the severe limit, in margins of easing.
  };

  // `phase` resumes what was going on before a restart.
  explicit WarningLatch(Phase phase = Phase::calm) : phase_(phase) {}

  // Whether the warning stands. `probability` is nullopt without a forecast.
  bool update(std::optional<double> probability, double threshold, Measured measured, Millis steady);

 private:
  Phase phase_;
  std::optional<Millis> calm_since_;
  double best_headroom_ = 0;  // Of this recovery.
};

// `value` is nullopt while it is unknown.
WarningLatch::Measured measure_for_warning(Quantity quantity, const Band& band, std::optional<double> value);

}  // namespace pondwatch
