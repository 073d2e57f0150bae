#pragma once

#include <string_view>

#include "models/feed/pond_log.hpp"
#include "service/workbench/feed_import/notes.hpp"
#include "service/workbench/tables/feed_log.hpp"

namespace pondwatch::feed_import {

// The rows of the pond's last crop up to `now`: at least one, oldest first, and each time once. A log of a single pond
// is taken whatever it calls it.
Result<PondIntake> last_crop_rows(const FeedLog& log, std::string_view pond, const Zone& zone, Time now, Notes& notes);

// Fails if the feed is so far from the animals' weight that a column has to be in another unit.
Result<> check_units(const PondIntake& rows);

}  // namespace pondwatch::feed_import
