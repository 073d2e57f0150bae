#pragma once

#include <optional>
#include <span>
#include <string>

#include "models/alert/alert_model.hpp"
#include "models/common/model_file.hpp"
#include "models/feed/pond_log.hpp"

// Trains a challenger on a farm's older data, and judges it against the current model on the latest. No I/O.
namespace pondwatch {

struct ChallengeRules {
  // The judged data starts after this: the current model was trained on it, or it made a model that was rolled back.
  std::optional<Time> used_until;
  std::uint64_t seed = 1;
  bool show_progress = false;
};

struct ChallengeResult {
  std::optional<ModelFile> winner;  // Only if the challenger won.
  Time trained_until;
  Time judged_until;
  std::string evidence;  // The scores, or what was missing.
};

// Each network is judged by itself, and the challenger takes only those that won.
ChallengeResult challenge_alert_model(const alert::AlertModel& current, std::span<const alert::WaterSeries> ponds,
                                      const ChallengeRules& rules);

ChallengeResult challenge_feed_model(const FeedPredictor& current, std::span<const PondIntake> ponds,
                                     const ChallengeRules& rules);

}  // namespace pondwatch
