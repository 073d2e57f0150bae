#pragma once

#include "models/planning/bloom_scores.hpp"
#include "models/planning/grounds_scores.hpp"
#include "models/planning/yield_scores.hpp"
#include "proto/base/strings.hpp"
#include "service/reports/figures.hpp"
#include "service/workbench/learning/evaluation_report.hpp"
#include "service/workbench/planning/shared_steps.hpp"

// What `evaluate` prints and saves. `warnings` are the scoring's; each model brings its own.
namespace pondwatch::planning {

EvaluationReport bloom_report(const Trained<BloomModel>& trained, const BloomScores& scores, const Names& warnings);

// `periods` holds each row's period as the file spells it.
EvaluationReport yield_report(const Trained<YieldModel>& trained, const YieldTable& table, const Names& periods,
                              const std::vector<YieldResult>& results, const Names& warnings);

EvaluationReport grounds_report(const Trained<GroundsModel>& trained, const GroundsTable& scored,
                                const GroundsScores& scores, const Names& warnings);

// The parts that `train` prints too.
FigureRows bloom_ranking_rows(const BloomModel& model);
FigureRows yield_selection_rows(const YieldModel& model);
std::string describe_yield_network(const YieldModel& model);
std::string describe_grounds_machine(const GroundsModel& model);

inline void add_warnings(EvaluationReport& report, Names warnings, const Names& models_warnings) {
  warnings.insert(warnings.end(), models_warnings.begin(), models_warnings.end());
  for (const auto& warning : warnings) report.paragraph(fmt::format("Warning: {}.", printable(warning, 600)));
  report.json()["warnings"] = warnings;
}

// A sentence that says which is ahead on a measure, by the figures as they are shown.
inline std::string verdict_against(std::string_view baseline, std::string_view measure, double model_lead,
                                   const std::string& model_figure, const std::string& baseline_figure) {
  if (model_figure == baseline_figure) return fmt::format("The model only ties with {} on {}.", baseline, measure);
  return fmt::format("The model {} {} on {}: {} against {}.", model_lead > 0 ? "beats" : "loses to", baseline, measure,
                     model_figure, baseline_figure);
}

// For a measure of which more is better.
inline std::string verdict_against(std::string_view baseline, std::string_view measure, double model_score,
                                   double baseline_score) {
  return verdict_against(baseline, measure, model_score - baseline_score, figure_cell(model_score),
                         figure_cell(baseline_score));
}

}  // namespace pondwatch::planning
