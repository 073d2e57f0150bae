#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/alert/evaluation.hpp"
#include "models/alert/study.hpp"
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

}  // namespace pondwatch
