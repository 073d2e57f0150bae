#include "service/workbench/learning/alert_findings.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "service/reports/figures.hpp"

namespace pondwatch {
namespace {
std::vector<std::string> forecaster_row(std::string label, const alert::LevelScore& levels,
                                        const alert::WarningScore& warnings) {
  const auto lead = alert::MeanOf{warnings.lead_min, warnings.forewarned}.mean();
  return {std::move(label),
          figure_cell(levels.f1()),
          figure_cell(warnings.warned_share(), 2),
          figure_cell(warnings.forewarned_share(), 2),
          figure_cell(lead, 0),
          figure_cell(warnings.false_per_week(), 2)};
}

std::string rule_key(std::string name) {
  std::ranges::replace(name, ' ', '_');
  return name;
}

nlohmann::json forecaster_json(const alert::LevelScore& levels, const alert::WarningScore& warnings) {
  auto json = as_json(levels);
  json.update(as_json(warnings));
  json["forewarned"] = figure_json(warnings.forewarned_share());
  return json;
}

nlohmann::json evaluation_json(const alert::Evaluation& evaluation) {
  nlohmann::json json{{"night", as_json(evaluation.night)}};
  json["night"]["time_error_min"] = figure_json(evaluation.night.time_error_min.mean());
  json["night"]["crossing_right"] = figure_json(evaluation.night.crossing_right.mean());
  json["night"]["crossing_error_min"] = figure_json(evaluation.night.crossing_error_min.mean());
  for (const auto quantity : forecast_quantities) {
    const auto& score = evaluation.quantities[quantity];
    if (score.levels.total() == 0) continue;
    auto& own = json[std::string(name(quantity))];
    own["model"] = forecaster_json(score.levels, score.normal());
    for (std::size_t i = 0; i < sensitivity_names.size(); ++i) {
      own["sensitivities"][std::string(sensitivity_names[i])] = as_json(score.warnings[i]);
    }
    for (const auto& rule : score.rules)
      own["baselines"][rule_key(rule.name)] = forecaster_json(rule.levels, rule.warnings);
  }
  return json;
}

nlohmann::json study_json(const alert::Study& study) {
  auto rows = nlohmann::json::array();
  for (const auto& row : study.rows) {
    nlohmann::json json{{"name", row.name}};
    for (std::size_t i = 0; i < row.by_horizon.size(); ++i) {
      json["by_horizon_min"][std::to_string(alert::study_horizons_min[i])] = as_json(row.by_horizon[i]);
    }
    for (std::size_t i = 0; i < row.by_size.size(); ++i) {
      json["by_training_share"][fmt::format("{}", alert::study_size_shares[i])] = as_json(row.by_size[i]);
    }
    rows.push_back(std::move(json));
  }
  return rows;
}

void note_winning_rules(AlertFindings& findings, Quantity quantity) {
  const auto& score = findings.all.quantities[quantity];
  for (const auto& rule : score.rules) {
    if (rule.levels.f1() > score.levels.f1()) {
      findings.notes.push_back(
          fmt::format("For {}, \"{}\" has a higher F1 than the model.", name(quantity), rule.name));
    }
    if (rule.warnings.warned > score.normal().warned && rule.warnings.false_warnings <= score.normal().false_warnings) {
      findings.notes.push_back(fmt::format("For {}, \"{}\" warns better than the model.", name(quantity), rule.name));
    }
  }
}
}  // namespace

Result<AlertFindings> evaluate_ponds(const WaterForecaster& forecaster, std::span<const alert::WaterSeries> ponds,
                                     std::string species) {
  AlertFindings findings{forecaster.name(), std::move(species)};
  for (const auto& pond : ponds)
    findings.all += findings.ponds.emplace_back(pond.name, alert::evaluate(forecaster, pond)).second;
  if (std::ranges::all_of(findings.all.quantities.items, [](const auto& score) { return score.levels.total() == 0; })) {
    return bad_input(
        "nothing can be scored: that needs more than a day of oxygen, temperature or pH readings, at most 30 minutes "
        "apart");
  }
  for (const auto quantity : forecast_quantities) note_winning_rules(findings, quantity);
  if (findings.all.night.last_night_error.mean() < findings.all.night.error.mean()) {
    findings.notes.emplace_back("For the night's minimum, \"same as last night\" beats the model.");
  }
  return findings;
}

TextTable level_score_table(const alert::QuantityScore& score, Quantity quantity) {
  TextTable table{{fmt::format("{}, {} episodes", name(quantity), score.normal().episodes), "F1", "Warned",
                   "Forewarned", "Notice, min", "False per pond-week"}};
  table.highlight = static_cast<std::size_t>(Sensitivity::normal);
  for (std::size_t i = 0; i < sensitivity_names.size(); ++i) {
    table.rows.push_back(
        forecaster_row(fmt::format("model, {} sensitivity", sensitivity_names[i]), score.levels, score.warnings[i]));
  }
  for (const auto& rule : score.rules) table.rows.push_back(forecaster_row(rule.name, rule.levels, rule.warnings));
  table.rows.back()[0] += fmt::format(", {} before the limit", alert::threshold_margin(quantity));
  return table;
}

TextTable night_table(const alert::NightScore& score) {
  return {{fmt::format("Outlook at 21:00, {} nights", score.error.count), "Model", "Same as last night"},
          {{"error of the minimum, mg/L", figure_cell(score.error.mean()), figure_cell(score.last_night_error.mean())},
           {"minimum within the 80% range", percent_cell(score.in_range.mean()), "-"},
           {"error of its time, min", figure_cell(score.time_error_min.mean(), 0), "-"},
           {"right about crossing the severe limit", percent_cell(score.crossing_right.mean()), "-"},
           {"error of the crossing's time, min", figure_cell(score.crossing_error_min.mean(), 0), "-"}}};
}

TextTable pond_table(const AlertFindings& findings) {
  TextTable table{{"Oxygen by pond", "F1", "No change", "Episodes", "Warned", "False", "Night error", "Last night"}};
  for (const auto& [pond, evaluation] : findings.ponds) {
    const auto& score = evaluation.quantities[Quantity::oxygen];
    if (score.rules.empty()) continue;
    table.rows.push_back({pond, figure_cell(score.levels.f1()), figure_cell(score.rules[0].levels.f1()),
                          figure_cell(score.normal().episodes, 0), figure_cell(score.normal().warned, 0),
                          figure_cell(score.normal().false_warnings, 0), figure_cell(evaluation.night.error.mean(), 2),
                          figure_cell(evaluation.night.last_night_error.mean(), 2)});
  }
  return table;
}

TextTable study_table(const alert::Study& study) {
  TextTable table{{"Trained afresh"}, {}, 0};
  for (const int horizon : alert::study_horizons_min) {
    for (const auto* figure : {"Precision", "Recall", "F1"})
      table.header.push_back(fmt::format("{}, {} min", figure, horizon));
  }
  for (const auto& row : study.rows) {
    auto& cells = table.rows.emplace_back(1, row.name);
    for (const auto& score : row.by_horizon) {
      cells.insert(cells.end(), {figure_cell(score.precision()), figure_cell(score.recall()), figure_cell(score.f1())});
    }
  }
  return table;
}

std::string to_text(const AlertFindings& findings) {
  auto text = fmt::format("{}, {} minutes ahead, with the bands of {}\n", findings.model, findings.all.horizon_min,
                          findings.species);
  for (const auto quantity : {Quantity::oxygen, Quantity::temperature, Quantity::ph}) {
    const auto& score = findings.all.quantities[quantity];
    if (score.levels.total() > 0) text += '\n' + to_text(level_score_table(score, quantity));
  }
  if (findings.all.night.error.count > 0) text += '\n' + to_text(night_table(findings.all.night));
  if (findings.ponds.size() > 1) text += '\n' + to_text(pond_table(findings));
  if (findings.study) text += '\n' + to_text(study_table(*findings.study));
  if (!findings.notes.empty()) text += '\n';
  for (const auto& note : findings.notes) text += note + '\n';
  return text;
}

nlohmann::json as_json(const AlertFindings& findings) {
  auto json = evaluation_json(findings.all);
  json.update({{"model", findings.model},
               {"species", findings.species},
               {"horizon_min", findings.all.horizon_min},
               {"notes", findings.notes}});
  for (const auto& [pond, evaluation] : findings.ponds) {
    json["ponds"].push_back(evaluation_json(evaluation));
    json["ponds"].back()["pond"] = pond;
  }
  if (findings.study) json["comparison"] = study_json(*findings.study);
  return json;
}

}  // namespace pondwatch
