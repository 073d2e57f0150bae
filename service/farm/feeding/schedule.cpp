#include "service/farm/feeding/schedule.hpp"

#include <algorithm>
#include <vector>

namespace pondwatch::feeding {
namespace {

// Even when meals follow each other closely, a command needs time to reach the feeder.
constexpr Millis shortest_validity = 1min;

}  // namespace

Slot slot_at(const PondContext& context, Time time) {
  const auto& zone = context.farm.zone;
  const auto today = std::chrono::floor<std::chrono::days>(zone.to_local(time));
  std::vector<LocalTime> meals;
  for (int day = -3; day <= 2; ++day) {
    for (const auto meal : context.pond.meals) meals.push_back(today + day * 24h + meal);
  }
  const auto in_utc = [&](LocalTime local) { return zone.to_utc(local); };
  const auto next = std::ranges::upper_bound(meals, time, {}, in_utc);
  const auto local = *std::prev(next);

  Slot slot;
  slot.id = context.pond.id + Zone().format(Time{local.time_since_epoch()}, "-%Y%m%d-%H%M%S");
  slot.time = in_utc(local);
  slot.previous = in_utc(*std::prev(std::ranges::lower_bound(meals, slot.time, {}, in_utc)));
  slot.next = in_utc(*next);
  slot.expires =
      slot.time + std::min(context.feeding.expires_after, std::max(slot.next - slot.time, shortest_validity));
  return slot;
}

}  // namespace pondwatch::feeding
