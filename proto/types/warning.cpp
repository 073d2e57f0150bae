#include "proto/types/warning.hpp"

#include <algorithm>

namespace pondwatch {

bool WarningLatch::update(std::optional<double> probability, double threshold, Measured measured, Millis steady) {
  // A warning that lingers after the risk has passed would swallow the one for the next fall.
  constexpr double calm_share = 0.85;
  constexpr Millis clear_after = 20min;
  if (measured.level == Level::severe) {  // It has happened, and has its measured alarm.
    *this = WarningLatch(Phase::recovering);
  } else if (phase_ == Phase::recovering && measured.level != Level::unknown) {
    // Water on its way out is near the limit too, and is no news until it turns back.
    best_headroom_ = std::max(best_headroom_, measured.headroom);
    if (measured.level == Level::none || measured.headroom <= best_headroom_ - 1) phase_ = Phase::calm;
  }

  if (phase_ == Phase::calm) {
    // In water that is still good, a sudden step is more often the probe or an eddy than a crash, and a real crash
    // soon leaves `none`.
    const double needed = measured.level == Level::none ? (1 + threshold) / 2 : threshold;
    if (probability && *probability >= needed) phase_ = Phase::warning;
    calm_since_.reset();
  } else if (phase_ == Phase::warning && probability && *probability >= calm_share * threshold) {
    calm_since_.reset();
  } else if (phase_ == Phase::warning) {
    calm_since_ = calm_since_.value_or(steady);
    if (steady - *calm_since_ >= clear_after) phase_ = Phase::calm;
  }
  return phase_ == Phase::warning;
}

WarningLatch::Measured measure_for_warning(Quantity quantity, const Band& band, std::optional<double> value) {
  if (!value || !band.watched()) return {};
  const double distance = band.on_low_side(*value) ? *value - band.under->back() : band.over->back() - *value;
  return {band.level(*value), distance / clearing_margin(quantity, band)};
}

}  // namespace pondwatch
