#include "service/farm/feeding/room.hpp"

#include <algorithm>
#include <cmath>

namespace pondwatch::feeding {
namespace {

bool is_this_meal_by_hand(const FeedingEvent& event, const Slot& slot) {
  if (event.record == nullptr || event.is_extra() || event.logged_share()) return false;
  return event.time >= slot.early_from() && time_of(*event.record) < slot.closes();
}

// Whether this meal went out under another time before the schedule was edited.
bool was_ordered_nearby(std::span<const FeedingEvent> feedings, const Slot& slot) {
  const auto from = slot.time - (slot.time - slot.previous) / 2;
  const auto until = slot.time + (slot.next - slot.time) / 2;
  return std::ranges::any_of(feedings, [&](const FeedingEvent& event) {
    return event.ordered_g() > 0 && event.time > from && event.time < until;
  });
}

// Half a meal or more by hand is the meal: whoever gave it may have seen a reason to give less.
double left_after_hand_feeding(std::span<const FeedingEvent> feedings, const Slot& slot, double meal_g) {
  double by_hand_g = 0;
  for (const auto& event : feedings) {
    if (is_this_meal_by_hand(event, slot)) by_hand_g += *event.eaten_g();
  }
  if (by_hand_g == 0) return 1;
  return by_hand_g >= meal_g / 2 ? 0 : 1 - by_hand_g / meal_g;
}

double left_of_day(const PondContext& context, const PondRecords& records, const Slot& slot) {
  const auto& crop = *records.crop_to_feed();
  const auto today = local_day(context, slot.time);
  double used = 0;
  for (const auto& event : records.feedings()) {
    const bool is_near = std::chrono::abs(event.time - slot.time) < 26h;
    if (!is_near || !event.was_fed() || event.is_extra() || local_day(context, event.time) != today) continue;
    if (event.ordered_g() <= 0 && is_this_meal_by_hand(event, slot)) continue;
    // A record with no order stands for the meal before it, which may be yesterday's last.
    const bool follows_a_slot = event.order == nullptr && !event.early && !event.logged_share();
    if (follows_a_slot && local_day(context, slot_at(context, crop.stocked_at, event.time).time) != today) continue;
    used += day_share_of(context, crop, event);
  }
  return (1 - used) / slot.day_share;
}

}  // namespace

double room_for(const PondContext& context, const PondRecords& records, const Slot& slot, double meal_g) {
  if (was_ordered_nearby(records.feedings(), slot)) return 0;
  const double room =
      std::min(left_after_hand_feeding(records.feedings(), slot, meal_g), left_of_day(context, records, slot));
  // The slack covers the rounding in the orders of early releases.
  if (room > 0.998) return 1;
  return room < 0.1 ? 0 : std::floor(room * 1000 + 1e-6) / 1000;
}

}  // namespace pondwatch::feeding
