#pragma once

#include <iosfwd>

#include "service/farm/feeding/settings.hpp"
#include "service/store/reader.hpp"

namespace pondwatch {

// CSV with a row for each harvested crop, oldest first, to train the yield model on. With `running`, the crops still
// in the water follow, with no `harvest_kg`.
Result<> write_crop_table(std::ostream& out, const FarmSettings& farm, const FeedingSettings& feeding,
                          const store::Reader& reader, store::PondFilter pond, bool running, Time now);

}  // namespace pondwatch
