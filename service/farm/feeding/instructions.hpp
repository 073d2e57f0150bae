#pragma once

#include <optional>

#include "service/farm/feeding/schedule.hpp"
#include "service/farm/records/pond_records.hpp"

// What people have asked for a meal of the running crop. All of it ends with the crop that it was asked for.
namespace pondwatch::feeding {

// Water can be overruled only by someone who has just seen it.
inline constexpr Millis overruling_lasts = 1h;

// From when "the next meal" has meant this slot's. A meal that was withheld stayed the next one until it closed.
Time next_meal_since(const PondRecords& records, const Slot& slot);

// Whether this `hold` record reaches the slot, unless a later one has released it.
bool hold_covers(const PondRecords& records, const Slot& slot, const StoredRecord& hold);
std::optional<record::Hold> hold_on(const PondRecords& records, const Slot& slot);
// The deepest of those that last until then.
std::optional<PlannedCut> cut_at(const PondRecords& records, Time time);
// The record that sets the amount of the whole meal, or null.
const StoredRecord* amount_set_for(const PondRecords& records, const Slot& slot);
bool water_is_overruled(const PondRecords& records, const Slot& slot);

}  // namespace pondwatch::feeding
