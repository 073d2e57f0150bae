#pragma once

#include <algorithm>
#include <string>

#include "service/farm/feeding/settings.hpp"

namespace pondwatch::feeding {

// For how long before a meal feed by hand counts as that meal, given the gap since the one before.
inline Millis early_span(Millis gap) { return std::min<Millis>(2h, gap / 4); }

// One order of the schedule: a meal, or one dose of a meal that is spread over a window.
struct Slot {
  // Made of the local date and configured time, so that neither a restart nor daylight saving gives a meal two.
  std::string id;
  Time time;
  Time previous;  // The times of its neighbours.
  Time next;
  Time expires;
  double day_share = 1;

  int doses = 1;     // Of its meal,
  Time meal_start;   // the time of the first of them,
  Time before_meal;  // and of the slot before that.

  // The end of the time in which the meal may be ordered. Two meals are never open together.
  [[nodiscard]] Time closes() const { return std::min(expires, next); }
  // Feed that is given by hand from then on is this meal, a little early.
  [[nodiscard]] Time early_from() const { return meal_start - early_span(meal_start - before_meal); }
};

// The last slot at or before `time`, in a pond that has a programme. Of slots that daylight saving puts on one instant,
// only one is served.
Slot slot_at(const PondContext& context, Time stocked_at, Time time);

std::chrono::local_days local_day(const PondContext& context, Time time);
// One over the number of meals on that day; 1 in a pond without any.
double usual_meal_share(const PondContext& context, Time stocked_at, Time time);

}  // namespace pondwatch::feeding
