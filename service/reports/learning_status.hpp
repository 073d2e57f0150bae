#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "models/feed/scoring.hpp"
#include "service/farm/feeding/settings.hpp"
#include "service/learning/live_scorer.hpp"
#include "service/learning/settings.hpp"

namespace pondwatch {

// What `status` shows of the models.
struct LearningStatus {
  std::string alert_model;
  std::string feed_model;
  std::vector<std::string> problems;
  std::optional<Time> last_retraining;
  WaterScores water;
  FeedScore meals;  // Those for which both a prediction and what was eaten are known.
};

// From the farm's files and database, with or without the daemon.
Result<LearningStatus> read_learning_status(const FarmSettings& farm, const FeedingSettings& feeding,
                                            const LearningSettings& settings, Time now);

std::string to_text(const LearningStatus& status, const Zone& zone);
nlohmann::json as_json(const LearningStatus& status);

}  // namespace pondwatch
