#include "service/farm/feeding/instructions.hpp"

#include <algorithm>
#include <cmath>

#include "service/farm/feeding/reasons.hpp"

namespace pondwatch::feeding {
namespace {

// From the last stocking on.
std::span<const StoredRecord* const> records_of_crop(const PondRecords& records) {
  const auto& all = records.effective();
  return {std::ranges::find(all, records.timeline().crops().back().stocking), all.end()};
}

const FeedingEvent* last_order_before(const PondRecords& records, Time time) {
  const auto& feedings = records.feedings();
  const auto found = std::find_if(feedings.rbegin(), feedings.rend(), [&](const FeedingEvent& event) {
    return event.order != nullptr && event.time < time;
  });
  return found == feedings.rend() ? nullptr : &*found;
}

// One that was entered while the last meal was withheld went out with that meal when it was released.
bool went_out_with_last_meal(const PondRecords& records, const Slot& slot, const StoredRecord& stored) {
  const auto* last = last_order_before(records, slot.meal_start);
  if (last == nullptr || last->ordered_g() <= 0 || time_of(stored) >= last->order->command.expires) return false;
  const auto& order = last->order->command;
  const auto& asked = *body_as<record::Override>(stored);
  if (asked.overrule_water && last->has_adjustment(reason::overruled)) return true;
  const bool same_amount =
      asked.amount_g && std::abs(order.predicted_g.value_or(0) - *asked.amount_g) <= *asked.amount_g / 1000;
  return order.basis == basis::overridden && (same_amount || last->is_dose());
}

template <class Wanted>
const StoredRecord* last_override(const PondRecords& records, const Slot& slot, Wanted wanted) {
  const StoredRecord* newest = nullptr;
  for (const auto* stored : records_of_crop(records)) {
    const auto* asked = body_as<record::Override>(*stored);
    if (asked != nullptr && wanted(*asked)) newest = stored;
  }
  const bool waits = newest != nullptr && time_of(*newest) >= next_meal_since(records, slot) &&
                     !went_out_with_last_meal(records, slot, *newest);
  return waits ? newest : nullptr;
}

}  // namespace

Time next_meal_since(const PondRecords& records, const Slot& slot) {
  const auto* last = last_order_before(records, slot.meal_start);
  if (last == nullptr || last->time < slot.before_meal) return slot.before_meal;
  return last->ordered_g() > 0 ? last->time : std::min(last->order->command.expires, slot.meal_start);
}

bool hold_covers(const PondRecords& records, const Slot& slot, const StoredRecord& hold) {
  const auto& until = body_as<record::Hold>(hold)->until;
  return until ? slot.time <= *until : time_of(hold) >= next_meal_since(records, slot);
}

std::optional<record::Hold> hold_on(const PondRecords& records, const Slot& slot) {
  std::optional<record::Hold> longest;
  for (const auto* stored : records_of_crop(records)) {
    const auto* hold = body_as<record::Hold>(*stored);
    if (hold == nullptr) continue;
    if (hold->release) {
      longest.reset();
    } else if (hold_covers(records, slot, *stored) && (!longest || hold->until > longest->until)) {
      longest = *hold;
    }
  }
  return longest;
}

std::optional<PlannedCut> cut_at(const PondRecords& records, Time time) {
  std::optional<PlannedCut> deepest;
  for (const auto* stored : records_of_crop(records)) {
    const auto* cut = body_as<record::Cut>(*stored);
    if (cut == nullptr) continue;
    const auto until = time_of(*stored) + std::chrono::round<Millis>(cut->days * 24h);
    if (cut->percent == 0) {
      deepest.reset();
    } else if (time < until && (!deepest || cut->percent >= deepest->percent)) {
      deepest = {cut->percent, until};
    }
  }
  return deepest;
}

const StoredRecord* amount_set_for(const PondRecords& records, const Slot& slot) {
  return last_override(records, slot, [](const record::Override& asked) { return asked.amount_g.has_value(); });
}

bool water_is_overruled(const PondRecords& records, const Slot& slot) {
  const auto* stored = last_override(records, slot, [](const record::Override& asked) { return asked.overrule_water; });
  return stored != nullptr && slot.time - time_of(*stored) <= overruling_lasts;
}

}  // namespace pondwatch::feeding
