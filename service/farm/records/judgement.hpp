#pragma once

#include "service/farm/feeding/pond_feeding.hpp"
#include "service/farm/records/pond_records.hpp"

namespace pondwatch::feeding {

// Settles a new record's time and verdict. The message is empty for one that is accepted.
TakenRecord judge(const PondContext& context, const RecordVersions& book, Record record, Time now);

// What to tell whoever sent an accepted record, once it is in the accounts.
std::string describe_effect(const PondContext& context, const Accounts& accounts, const StoredRecord& stored);

}  // namespace pondwatch::feeding
