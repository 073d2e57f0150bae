#include "service/workbench/planning/grounds_map.hpp"
#include "service/workbench/planning/reports.hpp"

namespace pondwatch::planning {
namespace {

FigureRow grounds_row(std::string path, Figure label, const GroundsScore& score) {
  return {std::move(path),
          {std::move(label), count_figure("Runs", score.runs, "runs"),
           number_figure("Accuracy", score.accuracy, "accuracy"),
           number_figure("Precision", score.precision, "precision"), number_figure("Recall", score.recall, "recall"),
           number_figure("F1", score.f1, "f1"), number_figure("Macro F1", score.macro_f1, "macro_f1")},
          {{"accuracy_sd", score.accuracy_deviation}, {"macro_f1_sd", score.macro_f1_deviation}}};
}

void add_grounds_figures(EvaluationReport& report, const GroundsModel& model, const GroundsScores& scores) {
  const auto& usual = scores.usual_class;
  const FigureRows rows{grounds_row("model", {"Method", "Model"}, scores.model),
                        grounds_row("repeated_runs", {"Method", "Model, repeated runs"}, scores.repeated),
                        grounds_row("baselines/plain_one_hot", {"Method", "Plain one-hot"}, scores.plain_one_hot),
                        grounds_row("baselines/as_published", {"Method", "As published"}, scores.published),
                        grounds_row("baselines/naive_bayes", {"Method", "Naive Bayes"}, scores.naive_bayes),
                        grounds_row("baselines/usual_class", {"Method", "Each cell's usual class"}, usual),
                        grounds_row("baselines/never_central", {"Method", "Never central"}, scores.never_central)};
  report.heading("Beside the baselines").table(rows, 0);
  report.paragraph(verdict_against("each cell's usual class", "accuracy", scores.model.accuracy, usual.accuracy));
  report.paragraph(verdict_against("each cell's usual class", "macro F1", scores.model.macro_f1, usual.macro_f1));
  report.paragraph(fmt::format(
      "Precision, recall and F1 are those of central grounds. Between runs, accuracy has a standard deviation of {} "
      "and macro F1 of {}.",
      figure_cell(scores.repeated.accuracy_deviation), figure_cell(scores.repeated.macro_f1_deviation)));
  report.paragraph(describe_grounds_machine(model));
  const Names classes{"Other", "Central"};
  report.page().heat_map({"Confusion matrix", "Actual", "Predicted", classes, classes, scores.confusion.counts});
  report.json()["confusion"] = scores.confusion.counts;
  report.json()["settings"] = {{"hidden", model.settings.hidden},
                               {"ridge", model.settings.ridge},
                               {"half_life_years", model.settings.half_life_years},
                               {"threshold", model.settings.threshold}};
}

void add_grounds_months(EvaluationReport& report, const GroundsScores& scores) {
  FigureRows rows;
  Chart chart{"Accuracy by month",
              {"Month", 1, 12},
              {"Accuracy"},
              {{"Model", {}, Mark::line_and_dots}, {"Each cell's usual class", {}, Mark::dashed}}};
  for (const auto& [month, own] : scores.by_month) {
    auto& row = rows.emplace_back(grounds_row("by_month/-", count_figure("Month", month, "month"), own.repeated));
    row.figures.push_back(count_figure("Cells", own.rows, "rows"));
    row.figures.push_back(number_figure("Usual class's accuracy", own.usual_class.accuracy, "usual_class_accuracy"));
    chart.series[0].points.push_back({static_cast<double>(month), own.repeated.accuracy});
    chart.series[1].points.push_back({static_cast<double>(month), own.usual_class.accuracy});
  }
  report.heading("By month").table(rows).page().chart(chart);
}

void add_grounds_sizes(EvaluationReport& report, const GroundsScores& scores) {
  FigureRows rows;
  Chart chart{"Accuracy by hidden size", {"Hidden units"}, {"Accuracy"}, {{"", {}, Mark::line_and_dots}}};
  chart.rules.push_back({"Each cell's usual class", scores.usual_class.accuracy});
  for (const auto& [size, score] : scores.by_hidden_size) {
    rows.push_back(grounds_row("by_hidden_size/-", count_figure("Hidden units", size, "hidden"), score));
    chart.series[0].points.push_back({static_cast<double>(size), score.accuracy});
  }
  report.heading("By hidden size").table(rows).page().chart(chart);
}

void add_grounds_factors(EvaluationReport& report, const Names& factors, const GroundsScores& scores) {
  FigureRows rows;
  BarChart bars{"Each factor alone", "", factors, {{"Accuracy"}, {"Macro F1"}}};
  for (std::size_t i = 0; i < factors.size(); ++i) {
    rows.push_back(grounds_row("by_factor/-", text_figure("Factor", factors[i], "factor"), scores.by_factor[i]));
    bars.series[0].values.push_back(scores.by_factor[i].accuracy);
    bars.series[1].values.push_back(scores.by_factor[i].macro_f1);
  }
  report.heading("Each factor alone").table(rows).page().bars(bars);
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

EvaluationReport grounds_report(const Trained<GroundsModel>& trained, const GroundsTable& scored,
                                const GroundsScores& scores, const Names& warnings) {
  const auto& [model, origin] = trained;
  EvaluationReport report("Central fishing grounds",
                          fmt::format("Trained on {} cells by month, scored on {}.", origin.rows, scored.rows()),
                          {{"kind", "grounds"}, {"training_rows", origin.rows}, {"rows", scored.rows()}});
  add_warnings(report, warnings, model.warnings);
  add_grounds_figures(report, model, scores);
  add_grounds_months(report, scores);
  add_grounds_sizes(report, scores);
  add_grounds_factors(report, model.history.factors, scores);
  const auto cells = map_cells(scored, model.machine.scores(scored), model.settings.threshold);
  if (!cells.empty()) {
    report.page().heading("Map").picture("The last scored months", grounds_svg(cells, grid_degrees(cells)));
  }
  return report;
}

}  // namespace pondwatch::planning
