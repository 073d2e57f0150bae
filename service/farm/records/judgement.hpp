#pragma once

#include "service/farm/records/pond_records.hpp"

namespace pondwatch::feeding {

// Settles a new record's time and verdict. The message is empty for one that is accepted.
TakenRecord judge(const PondContext& context, const RecordVersions& versions, Record record, Time now);

// What to tell whoever sent an accepted record, once it is in the records.
std::string describe_effect(const PondContext& context, const PondRecords& records, const StoredRecord& stored);

}  // namespace pondwatch::feeding
