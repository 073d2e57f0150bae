#pragma once

#include <vector>

#include "proto/types/alert.hpp"
#include "service/farm/records/pond_records.hpp"

namespace pondwatch::feeding {

// What the records say about the animals themselves: one for each subject, with level `none` where all is well.
std::vector<Condition> crop_health_conditions(const PondContext& context, const PondRecords& records, Time now);

}  // namespace pondwatch::feeding
