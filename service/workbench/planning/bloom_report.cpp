#include <algorithm>

#include "service/workbench/planning/reports.hpp"

namespace pondwatch::planning {
namespace {

struct BloomMethod {
  const char* path;
  const char* label;
  const BloomScore* score;
};

std::vector<BloomMethod> bloom_methods(const BloomScores& scores) {
  std::vector<BloomMethod> methods{{"model", "XGBoost, selected features", &scores.model},
                                   {"baselines/all_features", "XGBoost, all features", &scores.all_features},
                                   {"baselines/single_tree", "Single tree", &scores.single_tree},
                                   {"baselines/commonest_grade", "Commonest grade", &scores.grade_shares}};
  if (scores.same_as_now) methods.push_back({"baselines/same_grade", "Same grade as now", &*scores.same_as_now});
  return methods;
}

void add_bloom_figures(EvaluationReport& report, const BloomScores& scores, const std::string& current) {
  FigureRows rows;
  for (const auto& [path, label, score] : bloom_methods(scores)) {
    rows.push_back({path,
                    {{"Method", label},
                     number_figure("Accuracy", score->confusion.accuracy(), "accuracy"),
                     number_figure("Micro AUC", area_under(score->micro_roc), "micro_auc"),
                     number_figure("Macro F1", score->confusion.macro_f1(), "macro_f1"),
                     number_figure("AUC, top two grades", score->top_two_auc, "top_two_auc")}});
  }
  report.heading("Beside the baselines").table(rows, 0);

  const auto& own = scores.model.confusion;
  const auto& baseline = (scores.same_as_now ? *scores.same_as_now : scores.grade_shares).confusion;
  const auto name =
      scores.same_as_now ? fmt::format("same grade as now ({})", printable(current)) : "the commonest grade";
  report.paragraph(verdict_against(name, "accuracy", own.accuracy(), baseline.accuracy()));
  report.paragraph(verdict_against(name, "macro F1", own.macro_f1(), baseline.macro_f1()));
  if (!scores.same_as_now) report.paragraph("To compare with \"same grade as now\", name its column with --current.");
}

void add_bloom_selection(EvaluationReport& report, const BloomModel& model) {
  report.heading("Feature ranking").table(bloom_ranking_rows(model));
  report.paragraph("Each AUC is that of the features down to that rank, on training rows that were held out.");
  BarChart bars{"Importance and correlation",
                "",
                pick(model.features, model.ranking),
                {{"Gini importance", pick(model.importance, model.ranking)}, {"Size of correlation"}}};
  for (const auto feature : model.ranking) bars.series[1].values.push_back(std::abs(model.correlation[feature]));
  Series tried{"", {}, Mark::line_and_dots};
  for (std::size_t i = 0; i < model.counts_tried.size(); ++i) {
    tried.points.push_back({static_cast<double>(model.counts_tried[i]), model.auc_by_count[i]});
    report.json()["auc_by_feature_count"].push_back(
        {{"features", model.counts_tried[i]}, {"micro_auc", model.auc_by_count[i]}});
  }
  report.page().bars(bars).chart(
      {fmt::format("AUC against feature count ({} kept)", model.kept), {"Features"}, {"Micro AUC"}, {tried}});
}

Series roc_series(std::string_view name, const std::vector<tabular::RocPoint>& curve) {
  Series series{fmt::format("{} ({})", name, figure_cell(area_under(curve)))};
  for (const auto& point : curve) series.points.push_back({point.false_rate, point.true_rate});
  return series;
}

void add_roc_curves(EvaluationReport& report, const BloomScores& scores) {
  Chart methods{"ROC by method, micro-averaged (AUC)", {"False positive rate", 0, 1}, {"True positive rate", 0, 1}};
  Chart grades{"The model's ROC for each grade against the rest (AUC)", methods.x, methods.y};
  for (const auto& method : bloom_methods(scores)) {
    methods.series.push_back(roc_series(method.label, method.score->micro_roc));
  }
  for (std::size_t grade = 0; grade < scores.grades.size(); ++grade) {
    const auto& curve = scores.model.grade_rocs[grade];
    report.json()["auc_by_grade"].push_back(area_under(curve));
    if (!curve.empty()) grades.series.push_back(roc_series("Grade " + scores.grades[grade], curve));
  }
  report.page().heading("ROC curves").chart(methods).chart(grades);
}

void add_bloom_confusion(EvaluationReport& report, const BloomScores& scores) {
  const auto& grades = scores.grades;
  const auto& confusion = scores.model.confusion;
  FigureRows rows(grades.size());
  for (std::size_t actual = 0; actual < grades.size(); ++actual) {
    auto& figures = rows[actual].figures;
    figures.push_back({"Actual grade", grades[actual]});
    for (std::size_t said = 0; said < grades.size(); ++said) {
      figures.push_back({"Said " + grades[said], figure_cell(confusion.counts[actual][said], 0)});
    }
    figures.push_back(number_figure("Precision", confusion.precision(actual)));
    figures.push_back(number_figure("Recall", confusion.recall(actual)));
  }
  report.heading("Confusion matrix").table(rows);
  report.page().heat_map({"Rows by grade", "Actual", "Predicted", grades, grades, confusion.counts});
  report.json().update({{"grades", grades}, {"confusion", confusion.counts}});
}

}  // namespace

FigureRows bloom_ranking_rows(const BloomModel& model) {
  FigureRows rows;
  for (const auto feature : model.ranking) {
    const auto rank = rows.size() + 1;
    const auto tried = std::ranges::find(model.counts_tried, rank);
    const double auc =
        tried == model.counts_tried.end() ? blank : model.auc_by_count[tried - model.counts_tried.begin()];
    const bool kept = rank <= model.kept;
    rows.push_back({"ranking/-",
                    {count_figure("Rank", rank),
                     text_figure("Feature", model.features[feature], "feature"),
                     number_figure("Gini importance", model.importance[feature], "gini_importance"),
                     number_figure("Correlation", model.correlation[feature], "correlation"),
                     number_figure("Score", model.importance[feature] + std::abs(model.correlation[feature])),
                     number_figure("AUC", auc),
                     {"Kept", kept ? "yes" : "no", "kept", kept}}});
  }
  return rows;
}

EvaluationReport bloom_report(const Trained<BloomModel>& trained, const BloomScores& scores, const Names& warnings) {
  const auto& [model, origin] = trained;
  const auto rows = static_cast<std::size_t>(scores.model.confusion.total());
  EvaluationReport report(
      "Bloom grade: " + origin.columns.target, fmt::format("Trained on {} rows, scored on {}.", origin.rows, rows),
      {{"kind", "bloom"}, {"target", origin.columns.target}, {"training_rows", origin.rows}, {"rows", rows}});
  add_warnings(report, warnings, model.warnings);
  add_bloom_figures(report, scores, origin.columns.current);
  add_bloom_selection(report, model);
  add_roc_curves(report, scores);
  add_bloom_confusion(report, scores);
  return report;
}

}  // namespace pondwatch::planning
