#pragma once

#include "service/farm/records/appetite.hpp"
#include "service/farm/records/crop.hpp"

namespace pondwatch::feeding {

// A running crop at `now`, or one that has ended.
CropSummary summarise_crop(const PondContext& context, const CropTimeline& timeline, const CropTimeline::Crop& crop,
                           const FeedTotals& feed, const Appetite& appetite, Time now);

}  // namespace pondwatch::feeding
