#pragma once

#include "service/farm/feeding/schedule.hpp"
#include "service/farm/records/pond_records.hpp"

namespace pondwatch::feeding {

// The share of a slot that is still to be fed. Under 1 only if a person has fed it, or the schedule was edited.
// `meal_g` is what its whole meal would be.
double room_for(const PondContext& context, const PondRecords& records, const Slot& slot, double meal_g);

}  // namespace pondwatch::feeding
