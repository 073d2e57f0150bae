#pragma once

#include <string>

#include "service/farm/records/pond_records.hpp"

// A pond's books in a few kB, while nothing needs them. The bytes hold addresses and this build's
// layouts, so they never leave the process.
namespace pondwatch::feeding {

PondRecords::Packed pack(PondRecords::Kept kept);
PondRecords::Kept unpack(const std::string& packed);

}  // namespace pondwatch::feeding
