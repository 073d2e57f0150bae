#pragma once

#include <optional>
#include <vector>

#include "models/feed/habits.hpp"
#include "models/feed/pond_log.hpp"

namespace pondwatch {

struct DaysTotal {
  double total_g = 0;
  FeedRange range;
};

// For each row of the log, the feed of the `days` days that begin with it, from the outcomes of earlier rows alone.
// The model gives the first day; without one, that is the last day with feed.
// nullopt until the log has a whole day with feed, or seven fed rows.
std::vector<std::optional<DaysTotal>> predict_days_totals(const FeedPredictor* model, const PondIntake& pond, int days);

}  // namespace pondwatch
