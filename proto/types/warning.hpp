#pragma once

#include <optional>

#include "proto/base/time.hpp"
#include "proto/types/bands.hpp"

namespace pondwatch {

// Turns one quantity's risk, sample by sample, into a warning that does not flutter. The daemon and `evaluate`
// share it, so that published figures describe what operators get.
class WarningLatch {
 public:
  // `active` resumes a warning that was open before a restart.
  explicit WarningLatch(bool active = false) : active_(active) {}

  // Whether the warning stands. `measured` is the level now; `probability` is nullopt without a forecast.
  bool update(std::optional<double> probability, double threshold, Level measured, Millis steady);

 private:
  bool active_;
  std::optional<Millis> calm_since_;
};

}  // namespace pondwatch
