#pragma once

#include "proto/types/forecast.hpp"
#include "service/farm/alerts/alert_book.hpp"
#include "service/farm/water/water.hpp"

namespace pondwatch {

// Whether a pond whose oxygen can no longer be seen was low, falling, or expected to turn severe soon.
class OxygenRisk {
 public:
  OxygenRisk(const Band& band, const Water& water, const AlertBook& book) : band_(band), water_(water), book_(book) {}

  // One that was made while the oxygen was known.
  void note(const Prediction& prediction, Now now);
  // Before the history that shows a fall is thrown away.
  void remember_fall();
  // Values older than `blind_for` by much belong to another time, such as the crop before.
  [[nodiscard]] bool high(Millis blind_for, Now now) const;

 private:
  [[nodiscard]] bool falling(const ProbeTrack& probe) const;

  const Band& band_;
  const Water& water_;
  const AlertBook& book_;
  std::optional<Millis> fell_at_;   // When the value came that ended it.
  std::optional<Millis> bad_from_;  // By the last forecast and outlook, on the steady clock.
};

}  // namespace pondwatch
