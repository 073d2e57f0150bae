#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/alert/evaluation.hpp"
#include "models/alert/study.hpp"
#include "models/feed/evaluation.hpp"
#include "service/workbench/learning/evaluation_report.hpp"

namespace pondwatch {

// What `evaluate alert` measured.
struct AlertScores {
  std::string model;
  std::string species;
  alert::Evaluation all;
  std::vector<std::pair<std::string, alert::Evaluation>> ponds;
  std::vector<std::string> notes;
  std::optional<alert::Study> study;
};

EvaluationReport alert_report(const AlertScores& scores);

// What `evaluate feed` measured.
struct FeedScores {
  std::string model;
  std::string species;
  FeedEvaluation evaluation;
  int days = 7;
  DaysScore days_total;
  std::vector<FeedRival> rivals;
  std::string rivals_note;  // How they were trained, or why they could not be. Empty if they were not asked for.
};

EvaluationReport feed_report(const FeedScores& scores);

}  // namespace pondwatch
