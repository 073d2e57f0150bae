#pragma once

#include <deque>

#include "service/farm/pond.hpp"

namespace pondwatch {

// One alert for all the ponds that fell silent together. It ends when each is back, or has an alert of its own.
class OutageWatch {
 public:
  OutageWatch(FarmContext& context, std::deque<Pond>& ponds, AlertBook& book)
      : context_(context), ponds_(ponds), book_(book) {}

  // With each sample, and before the ponds' own first review.
  void count_overdue(Now now);
  // Cheap unless there is something to do. Returns the ponds that now have to speak for themselves.
  std::vector<const Pond*> review(Now now);
  // On the steady clock.
  [[nodiscard]] Millis deadline() const;

 private:
  [[nodiscard]] Millis power_cut_deadline() const;
  void look_for_power_cut(Now now);
  void announce(Level level, bool has_grown, Now now);

  FarmContext& context_;
  std::deque<Pond>& ponds_;
  AlertBook& book_;
  bool resumed_ = false;
  std::optional<Millis> examined_;   // The last quick value before a silence that has been looked into.
  std::optional<Millis> joined_at_;  // When a pond last joined.
  int members_ = 0;
  bool power_cut_ = false;         // Probes that report every minute stopped at once.
  std::optional<Millis> back_at_;  // When the first value came after that.
  Millis next_release_ = Millis::max();
};

}  // namespace pondwatch
