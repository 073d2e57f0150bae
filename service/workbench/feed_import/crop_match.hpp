#pragma once

#include "models/feed/pond_log.hpp"
#include "service/farm/records/crop_timeline.hpp"

namespace pondwatch::feed_import {

// Which of the pond's crops a log is about.
struct CropMatch {
  Time from;                 // Of the stocking. A bare date may put the first rows a few hours before it.
  Time until = Time::max();  // Rows from then on are not this crop's.
  std::optional<record::Stocking> stocking;     // Where no crop covers the first row.
  const StoredRecord* entered_later = nullptr;  // The stocking with which the farm entered this crop halfway.
};

Result<CropMatch> match_crop(const PondIntake& rows, const feeding::CropTimeline& timeline);

}  // namespace pondwatch::feed_import
