#pragma once

#include "tests/service/safety/world/people.hpp"

namespace safety {

// What befalls the box and the mains.
class Mishaps {
 public:
  Mishaps(Box& box, People& people, Checker& checker, Scene& scene);

  // One step.
  void advance();
  void come_soon() { next_ = std::min(next_, scene_.now + scene_.dice.span(10min, 4h)); }

  [[nodiscard]] bool has_power() const { return scene_.now >= power_back_at_; }

 private:
  void begin();
  void stop_box(bool saving, Span off_for);
  void start_box();

  Box& box_;
  People& people_;
  Checker& checker_;
  Scene& scene_;
  Moment next_;
  Moment power_back_at_{};
  Moment crash_at_ = Moment::max();
  Moment restore_at_ = Moment::max();
  Moment clock_right_at_ = Moment::max();
  Moment stopped_at_{};
  Moment start_at_{};
  bool reboots_ = false;
  bool has_clock_battery_;
};

}  // namespace safety
