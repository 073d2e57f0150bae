#include "service/farm/feeding/schedule.hpp"

#include <algorithm>
#include <vector>

namespace pondwatch::feeding {
namespace {

// Even when meals follow each other closely, a command needs time to reach the feeder.
constexpr Millis shortest_validity = 1min;

struct PlannedDose {
  LocalTime time;
  LocalTime meal_start;
  int doses = 1;
  double day_share = 1;
};

// Stages change at midnight, so that no day is fed by two of them.
const MealStage& stage_on(const PondContext& context, Time stocked_at, std::chrono::local_days day) {
  const auto& stages = context.pond.programme;
  const auto age = (day - local_day(context, stocked_at)).count() + 1;
  const auto later = std::ranges::upper_bound(stages, age, {}, &MealStage::from_day);
  return later == stages.begin() ? stages.front() : *std::prev(later);
}

std::vector<PlannedDose> doses_around(const PondContext& context, Time stocked_at, std::chrono::local_days today) {
  std::vector<PlannedDose> planned;
  for (auto day = today - std::chrono::days{3}; day <= today + std::chrono::days{2}; ++day) {
    const auto& stage = stage_on(context, stocked_at, day);
    // The last stage's window may have run past midnight into this one's meals.
    const LocalTime first = day + stage.meals.front().start;
    while (!planned.empty() && planned.back().time >= first) planned.pop_back();
    for (const auto& meal : stage.meals) {
      const auto doses = std::max(1, static_cast<int>(meal.window / stage.dose_every));
      const LocalTime start = day + meal.start;
      for (int dose = 0; dose < doses; ++dose) {
        planned.push_back({start + dose * stage.dose_every, start, doses, meal.share / doses});
      }
    }
  }
  return planned;
}

}  // namespace

std::chrono::local_days local_day(const PondContext& context, Time time) {
  return std::chrono::floor<std::chrono::days>(context.farm.zone.to_local(time));
}

double usual_meal_share(const PondContext& context, Time stocked_at, Time time) {
  if (context.pond.programme.empty()) return 1;
  return 1 / static_cast<double>(stage_on(context, stocked_at, local_day(context, time)).meals.size());
}

Slot slot_at(const PondContext& context, Time stocked_at, Time time) {
  const auto& zone = context.farm.zone;
  const auto planned = doses_around(context, stocked_at, local_day(context, time));
  const auto in_utc = [&](const PlannedDose& dose) { return zone.to_utc(dose.time); };
  const auto slot_before = [&](Time later) {
    return in_utc(*std::prev(std::ranges::lower_bound(planned, later, {}, in_utc)));
  };
  const auto next = std::ranges::upper_bound(planned, time, {}, in_utc);
  const auto& dose = *std::prev(next);

  Slot slot;
  slot.id = context.pond.id + Zone().format(Time{dose.time.time_since_epoch()}, "-%Y%m%d-%H%M%S");
  slot.time = in_utc(dose);
  slot.previous = slot_before(slot.time);
  slot.next = in_utc(*next);
  slot.expires =
      slot.time + std::min(context.feeding.expires_after, std::max(slot.next - slot.time, shortest_validity));
  slot.day_share = dose.day_share;
  slot.doses = dose.doses;
  slot.meal_start = zone.to_utc(dose.meal_start);
  slot.before_meal = slot_before(slot.meal_start);
  return slot;
}

}  // namespace pondwatch::feeding
