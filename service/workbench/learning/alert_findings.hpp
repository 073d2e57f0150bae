#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/alert/evaluation.hpp"
#include "models/alert/study.hpp"
#include "service/reports/report.hpp"

namespace pondwatch {

// What `evaluate alert` found.
struct AlertFindings {
  std::string model;
  std::string species;
  alert::Evaluation all;
  std::vector<std::pair<std::string, alert::Evaluation>> ponds;
  std::vector<std::string> notes;
  std::optional<alert::Study> study;
};

// Bad input if nothing can be scored.
Result<AlertFindings> evaluate_ponds(const WaterForecaster& forecaster, std::span<const alert::WaterSeries> ponds,
                                     std::string species);

// The tables that the terminal and the report share.
TextTable level_score_table(const alert::QuantityScore& score, Quantity quantity);
TextTable night_table(const alert::NightScore& score);
TextTable pond_table(const AlertFindings& findings);
TextTable study_table(const alert::Study& study);

std::string to_text(const AlertFindings& findings);
nlohmann::json as_json(const AlertFindings& findings);
Report to_report(const AlertFindings& findings);

}  // namespace pondwatch
