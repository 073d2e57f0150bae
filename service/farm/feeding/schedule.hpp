#pragma once

#include <string>

#include "service/farm/feeding/settings.hpp"

namespace pondwatch::feeding {

// One meal of the schedule.
struct Slot {
  // Made of the local date and configured time, so that neither a restart nor daylight saving gives a meal two.
  std::string id;
  Time time;
  Time previous;  // The times of its neighbours.
  Time next;
  Time expires;

  // The end of the time in which the meal may be ordered. Two meals are never open together.
  [[nodiscard]] Time closes() const { return std::min(expires, next); }
};

// The last meal at or before `time`, of a pond that has meal times. Of meals that daylight saving puts on one
// instant, only one is served.
Slot slot_at(const PondContext& context, Time time);

}  // namespace pondwatch::feeding
