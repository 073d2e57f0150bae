#pragma once

#include <optional>
#include <string>
#include <vector>

#include "service/farm/alerts/alert_book.hpp"
#include "service/farm/water/water.hpp"

namespace pondwatch {

// One pond's `sensor` alerts: probes that are silent, frozen, failing or at odds with each other.
class ProbeWatch {
 public:
  ProbeWatch(const PondSettings& pond, FarmContext& context, const Water& water, AlertBook& book)
      : pond_(pond), context_(context), water_(water), book_(book) {}

  // A message that no probe can be blamed for: unreadable, or from a device that has never given a value.
  void note_unreadable(std::string reason, Now now) { unreadable_ = {std::move(reason), now.steady}; }
  // Counts towards, or against, a disagreement between the probes of a quantity that has just been read.
  void compare(Quantity quantity, Now now);
  void review(Now now);

 private:
  enum class Trouble : std::uint8_t { none, failing, frozen, silent };
  struct Spread {
    const ProbeTrack* low = nullptr;
    const ProbeTrack* high = nullptr;
  };

  [[nodiscard]] Trouble trouble(const ProbeTrack& probe, Now now) const;
  [[nodiscard]] bool spoken_for(const ProbeTrack& probe, Trouble kind, Now now) const;
  [[nodiscard]] bool silence_explained(const ProbeTrack& probe, Now now);
  [[nodiscard]] Level urgency(const ProbeTrack& probe, Trouble kind, Now now) const;
  [[nodiscard]] std::string describe(const ProbeTrack& probe, Trouble kind, Level level) const;
  [[nodiscard]] Spread spread(Quantity quantity, Now now) const;
  void review_probe(const ProbeTrack& probe, Now now, std::vector<Subject>& standing);
  void review_agreement(Quantity quantity, Now now, std::vector<Subject>& standing);

  const PondSettings& pond_;
  FarmContext& context_;
  const Water& water_;
  AlertBook& book_;
  PerQuantity<int> streaks_;  // Comparisons in a row: positive for disagreeing, negative for agreeing.
  std::optional<std::pair<std::string, Millis>> unreadable_;
};

// From when a pond or farm that cannot see its oxygen is an emergency.
inline constexpr Millis blind_too_long = 30min;
// It is one at once if the oxygen was already low, or expected to fall.
bool oxygen_at_risk(const AlertBook& book);

}  // namespace pondwatch
