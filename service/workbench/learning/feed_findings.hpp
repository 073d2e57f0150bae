#pragma once

#include <string>
#include <vector>

#include "models/feed/evaluation.hpp"
#include "service/reports/report.hpp"

namespace pondwatch {

// What `evaluate feed` found, and its three presentations.
struct FeedFindings {
  std::string model;
  std::string species;
  FeedEvaluation evaluation;
  std::vector<FeedRival> rivals;
  std::string rivals_note;  // How they were trained, or why they could not be.

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string json() const;
  [[nodiscard]] Report report() const;
};

}  // namespace pondwatch
