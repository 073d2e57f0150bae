#pragma once

#include <vector>

#include "proto/types/alert.hpp"
#include "service/farm/records/pond_records.hpp"

namespace pondwatch::feeding {

// A meal that the daemon could not order, for a reason of its own such as "clock" or "storage".
struct BlockedMeal {
  Time time;
  Time closes;
  std::string reason;  // Empty for meals that passed while the daemon was stopped: those from `time` to `last`.
  Time last;
};

// One for each subject, with level `none` where all is well. `fed_by` is `either` until a feeder has answered.
std::vector<Condition> feeding_conditions(const PondContext& context, const PondRecords& records, FedBy fed_by,
                                          const std::optional<BlockedMeal>& missed, Time now);

// When an unanswered order next changes them. Time::max() if none will.
Time next_confirmation_deadline(const PondContext& context, const PondRecords& records, Time now);

}  // namespace pondwatch::feeding
