#pragma once

#include <vector>

#include "models/feed/pond_log.hpp"

namespace pondwatch::feed_import {

// How much of its day's feed each row is: 1 in a log of days. On a day that is not logged in full, or has a meal far
// from its usual size, each meal gets the share that is usual at its hour.
std::vector<double> day_shares(const PondIntake& rows);

}  // namespace pondwatch::feed_import
