#pragma once

#include <string>
#include <vector>

#include "models/feed/evaluation.hpp"
#include "service/workbench/learning/evaluation_report.hpp"

namespace pondwatch {

// What `evaluate feed` measured.
struct FeedScores {
  std::string model;
  std::string species;
  FeedEvaluation evaluation;
  std::vector<FeedRival> rivals;
  std::string rivals_note;  // How they were trained, or why they could not be. Empty if they were not asked for.
};

EvaluationReport feed_report(const FeedScores& scores);

}  // namespace pondwatch
