#pragma once

#include <algorithm>
#include <optional>

#include "proto/base/time.hpp"

namespace pondwatch {

// Working out a crop and its next meal takes longer the more records there are. Where a pond's come faster than people
// type, it is done once for many. On the steady clock.
class RecordPace {
 public:
  static constexpr int most_at_once = 30;
  static constexpr Millis sustained_gap = 10s;

  // Counts a record, and says whether it is part of a burst.
  bool is_burst(Millis steady) {
    paid_until_ = std::max(paid_until_, steady);
    if (paid_until_ - steady >= most_at_once * sustained_gap) return true;
    paid_until_ += sustained_gap;
    return false;
  }
  void put_off(Millis steady) {
    first_put_off_ = first_put_off_.value_or(steady);
    deadline_ = std::min<Millis>(steady + 1s, *first_put_off_ + sustained_gap);
  }
  // When what has been put off is to be done: once the burst pauses, and now and then while it does not.
  [[nodiscard]] Millis deadline() const { return first_put_off_ ? deadline_ : Millis::max(); }
  [[nodiscard]] bool behind() const { return first_put_off_.has_value(); }
  void caught_up() { first_put_off_.reset(); }

 private:
  Millis paid_until_ = Millis::min();
  std::optional<Millis> first_put_off_;
  Millis deadline_{};
};

}  // namespace pondwatch
