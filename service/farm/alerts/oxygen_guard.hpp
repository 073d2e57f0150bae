#pragma once

#include <span>

#include "service/farm/alerts/alert_book.hpp"

namespace pondwatch {

// The rule that all others serve. Of a pond that may hold animals, one of these is true:
//   a. its oxygen is known, and is not severe;
//   b. someone is being rung about it;
//   c. a person has answered for it, for a bounded time;
//   d. it went blind within the last hour, at low risk.
// This checks the outcome apart from the rules that raise alerts, so that a mistake in them rings. It shares with them
// only which values are trusted. Its limits are a little wider than theirs, so it is silent while they are right.
class OxygenGuard {
 public:
  struct Evidence {
    bool may_hold_animals = false;
    std::optional<double> known;  // The lowest trusted value.
    Millis newest_age{};
    std::optional<Millis> last_seen;  // When the newest value of a probe that is not stuck was measured.
    bool in_maintenance = false;
    std::span<const Alert> farm_alerts;
  };

  OxygenGuard(const PondSettings& pond, const FarmContext& context, AlertBook& book)
      : pond_(pond), context_(context), book_(book) {}

  // A value as its sensor sent it a moment ago, once the other rules have had their turn.
  void check_reported(double oxygen, Now now);
  // With each sample.
  void check(Evidence evidence, Now now);
  // It may have been a hand reading that has been taken back.
  void forget_last_known() { last_known_.reset(); }

 private:
  [[nodiscard]] Level low_level(double oxygen) const { return pond_.species.bands[Quantity::oxygen].low_level(oxygen); }
  [[nodiscard]] bool holds(const Evidence& evidence, Now now) const;
  void ring(Now now);

  const PondSettings& pond_;
  const FarmContext& context_;
  AlertBook& book_;
  std::optional<Millis> accounted_at_;  // When oxygen was last known or excused; at first, when watching began.
  std::optional<double> last_known_;
  std::optional<Millis> severe_missed_at_;
  std::optional<Millis> broken_since_;
};

}  // namespace pondwatch
