#include <nlohmann/json.hpp>

#include "service/workbench/planning/findings.hpp"
#include "service/workbench/planning/grounds_map.hpp"
#include "service/workbench/planning/reports.hpp"

namespace pondwatch::planning {
namespace {

struct GroundsMethod {
  const char* key;
  const char* label;
  GroundsScore GroundsScores::*score;
  bool baseline = true;
};
constexpr GroundsMethod grounds_methods[] = {{"model", "Model", &GroundsScores::model, false},
                                             {"repeated_runs", "Model, repeated runs", &GroundsScores::repeated, false},
                                             {"plain_one_hot", "Plain one-hot", &GroundsScores::plain_one_hot},
                                             {"as_published", "As published", &GroundsScores::published},
                                             {"naive_bayes", "Naive Bayes", &GroundsScores::naive_bayes},
                                             {"usual_class", "Each cell's usual class", &GroundsScores::usual_class},
                                             {"never_central", "Never central", &GroundsScores::never_central}};

nlohmann::ordered_json grounds_score_json(const GroundsScore& score, nlohmann::ordered_json json = {}) {
  json["accuracy"] = score.accuracy;
  json["precision"] = score.precision;
  json["recall"] = score.recall;
  json["f1"] = score.f1;
  json["macro_f1"] = score.macro_f1;
  json["runs"] = score.runs;
  json["accuracy_sd"] = score.accuracy_deviation;
  json["macro_f1_sd"] = score.macro_f1_deviation;
  return json;
}

std::string grounds_json(const Trained<GroundsModel>& trained, const GroundsScores& scores, const Names& warnings) {
  const auto& [model, origin] = trained;
  nlohmann::ordered_json json{{"kind", "grounds"},
                              {"training_rows", origin.rows},
                              {"rows", static_cast<std::size_t>(scores.confusion.total())},
                              {"warnings", warnings}};
  for (const auto& [key, label, score, baseline] : grounds_methods) {
    (baseline ? json["baselines"][key] : json[key]) = grounds_score_json(scores.*score);
  }
  json["confusion"] = scores.confusion.counts;
  json["settings"] = {{"hidden", model.settings.hidden},
                      {"ridge", model.settings.ridge},
                      {"half_life_years", model.settings.half_life_years},
                      {"threshold", model.settings.threshold}};
  for (const auto& [month, own] : scores.by_month) {
    json["by_month"].push_back(grounds_score_json(
        own.repeated, {{"month", month}, {"rows", own.rows}, {"usual_class_accuracy", own.usual_class.accuracy}}));
  }
  for (const auto& [size, score] : scores.by_hidden_size) {
    json["by_hidden_size"].push_back(grounds_score_json(score, {{"hidden", size}}));
  }
  for (std::size_t i = 0; i < scores.by_factor.size(); ++i) {
    json["by_factor"].push_back(grounds_score_json(scores.by_factor[i], {{"factor", model.history.factors[i]}}));
  }
  return json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

TextTable grounds_table(const char* first_column) {
  return {{first_column, "Runs", "Accuracy", "Precision", "Recall", "F1", "Macro F1"}};
}

Names grounds_row(std::string label, const GroundsScore& score) {
  return {std::move(label),
          std::to_string(score.runs),
          three_places(score.accuracy),
          three_places(score.precision),
          three_places(score.recall),
          three_places(score.f1),
          three_places(score.macro_f1)};
}

void add_grounds_figures(Findings& findings, const GroundsModel& model, const GroundsScores& scores) {
  findings.heading("Beside the baselines");
  auto table = grounds_table("Method");
  table.highlight = 0;
  for (const auto& method : grounds_methods) table.rows.push_back(grounds_row(method.label, scores.*method.score));
  findings.table(table);
  for (const auto& [measure, figure] :
       {std::pair("accuracy", &GroundsScore::accuracy), std::pair("macro F1", &GroundsScore::macro_f1)}) {
    const double own = scores.model.*figure;
    const double usual = scores.usual_class.*figure;
    findings.paragraph(
        verdict_against("each cell's usual class", measure, own - usual, three_places(own), three_places(usual)));
  }
  findings.paragraph(fmt::format(
      "Precision, recall and F1 are those of central grounds. Between runs, accuracy has a standard deviation of {} "
      "and macro F1 of {}.",
      three_places(scores.repeated.accuracy_deviation), three_places(scores.repeated.macro_f1_deviation)));
  findings.paragraph(describe_grounds_machine(model));
  const Names classes{"Other", "Central"};
  findings.page().heat_map({"Confusion matrix", "Actual", "Predicted", classes, classes, scores.confusion.counts});
}

void add_grounds_months(Findings& findings, const GroundsScores& scores) {
  findings.heading("By month");
  auto table = grounds_table("Month");
  table.header.insert(table.header.end(), {"Cells", "Usual class's accuracy"});
  Chart chart{"Accuracy by month",
              {"Month", 1, 12},
              {"Accuracy"},
              {{"Model", {}, Mark::line_and_dots}, {"Each cell's usual class", {}, Mark::dashed}}};
  for (const auto& [month, own] : scores.by_month) {
    auto& row = table.rows.emplace_back(grounds_row(std::to_string(month), own.repeated));
    row.insert(row.end(), {std::to_string(own.rows), three_places(own.usual_class.accuracy)});
    chart.series[0].points.push_back({static_cast<double>(month), own.repeated.accuracy});
    chart.series[1].points.push_back({static_cast<double>(month), own.usual_class.accuracy});
  }
  findings.table(table);
  findings.page().chart(chart);
}

void add_grounds_sizes(Findings& findings, const GroundsScores& scores) {
  findings.heading("By hidden size");
  auto table = grounds_table("Hidden units");
  Chart chart{"Accuracy by hidden size", {"Hidden units"}, {"Accuracy"}, {{"", {}, Mark::line_and_dots}}};
  chart.rules.push_back({"Each cell's usual class", scores.usual_class.accuracy});
  for (const auto& [size, score] : scores.by_hidden_size) {
    table.rows.push_back(grounds_row(std::to_string(size), score));
    chart.series[0].points.push_back({static_cast<double>(size), score.accuracy});
  }
  findings.table(table);
  findings.page().chart(chart);
}

void add_grounds_factors(Findings& findings, const Names& factors, const GroundsScores& scores) {
  findings.heading("Each factor alone");
  auto table = grounds_table("Factor");
  BarChart bars{"Each factor alone", "", factors, {{"Accuracy"}, {"Macro F1"}}};
  for (std::size_t i = 0; i < factors.size(); ++i) {
    table.rows.push_back(grounds_row(factors[i], scores.by_factor[i]));
    bars.series[0].values.push_back(scores.by_factor[i].accuracy);
    bars.series[1].values.push_back(scores.by_factor[i].macro_f1);
  }
  findings.table(table);
  findings.page().bars(bars);
}

}  // namespace

std::string describe_grounds_machine(const GroundsModel& model) {
  const auto& settings = model.settings;
  auto text = fmt::format(
      "The machine has {} hidden units on {}, solved {}.", settings.hidden, join_names(model.history.factors),
      settings.ridge > 0 ? fmt::format("with a ridge of {:g}", settings.ridge) : "by pseudo-inverse");
  if (settings.half_life_years > 0) {
    text += fmt::format(" A catch counts half for every {:g} years of age.", settings.half_life_years);
  }
  return text;
}

Result<> report_grounds(const Trained<GroundsModel>& trained, const GroundsTable& scored, const GroundsScores& scores,
                        Names warnings, const Request& request, std::ostream& out) {
  const auto& [model, origin] = trained;
  warnings.insert(warnings.end(), model.warnings.begin(), model.warnings.end());
  Findings findings("Central fishing grounds",
                    fmt::format("Trained on {} cells by month, scored on {}.", origin.rows, scored.rows()), warnings);
  add_grounds_figures(findings, model, scores);
  add_grounds_months(findings, scores);
  add_grounds_sizes(findings, scores);
  add_grounds_factors(findings, model.history.factors, scores);
  const auto cells = map_cells(scored, model.machine.scores(scored), model.settings.threshold);
  if (!cells.empty()) {
    findings.page().heading("Map").picture("The last scored months", grounds_svg(cells, grid_degrees(cells)));
  }
  return findings.deliver(request, grounds_json(trained, scores, warnings), out);
}

}  // namespace pondwatch::planning
