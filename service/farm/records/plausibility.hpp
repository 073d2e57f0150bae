#pragma once

#include <optional>
#include <string>

#include "proto/types/record.hpp"
#include "service/farm/records/growth.hpp"

namespace pondwatch::feeding {

// Why no pond could have this record, such as a weight of zero.
std::optional<std::string> impossibility(const PondContext& context, const record::Body& body);

// Why the record looks like a slip of the finger. `crop` is the crop running at `time`, if there is one.
std::optional<std::string> doubt(const PondContext& context, const record::Body& body, const CropState* crop,
                                 Time time);

// A final harvest that leaves most of the stock unaccounted for. Asked only on arrival: doubting a stored one would
// bring back a crop that has long ended, and feed it.
std::optional<std::string> doubt_emptied(const PondContext& context, const record::Body& body, const CropState* crop,
                                         Time time);

}  // namespace pondwatch::feeding
