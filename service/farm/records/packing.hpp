#pragma once

#include <string_view>

#include "service/farm/records/pond_records.hpp"

// A pond's books in a few kB, while nothing needs them. The bytes hold addresses and this build's
// layouts, so they never leave the process.
namespace pondwatch::feeding {

PondRecords::Packed pack(PondRecords::Kept kept);
PondRecords::Kept unpack(std::string_view packed);

}  // namespace pondwatch::feeding
