#pragma once

#include "service/farm/records/pond_records.hpp"

namespace pondwatch::feeding {

// Settles a new record's time and verdict, and says what was saved or withdrawn, or why not.
TakenRecord judge(const PondContext& context, const PondRecords& records, Record record, Time now);

}  // namespace pondwatch::feeding
