#include <algorithm>
#include <nlohmann/json.hpp>

#include "proto/base/strings.hpp"
#include "service/workbench/planning/findings.hpp"
#include "service/workbench/planning/reports.hpp"

namespace pondwatch::planning {
namespace {

struct BloomMethod {
  const char* key;
  const char* label;
  const BloomScore* score;
};

std::vector<BloomMethod> bloom_methods(const BloomScores& scores) {
  std::vector<BloomMethod> methods{{"model", "XGBoost, selected features", &scores.model},
                                   {"all_features", "XGBoost, all features", &scores.all_features},
                                   {"single_tree", "Single tree", &scores.single_tree},
                                   {"commonest_grade", "Commonest grade", &scores.grade_shares}};
  if (scores.same_as_now) methods.push_back({"same_grade", "Same grade as now", &*scores.same_as_now});
  return methods;
}

std::string bloom_json(const Trained<BloomModel>& trained, const BloomScores& scores, const Names& warnings) {
  const auto& [model, origin] = trained;
  nlohmann::ordered_json json{{"kind", "bloom"},
                              {"target", origin.columns.target},
                              {"training_rows", origin.rows},
                              {"rows", static_cast<std::size_t>(scores.model.confusion.total())},
                              {"warnings", warnings}};
  for (const auto& [key, label, score] : bloom_methods(scores)) {
    (score == &scores.model ? json[key] : json["baselines"][key]) = {{"accuracy", score->confusion.accuracy()},
                                                                     {"micro_auc", area_under(score->micro_roc)},
                                                                     {"macro_f1", score->confusion.macro_f1()},
                                                                     {"top_two_auc", score->top_two_auc}};
  }
  json["grades"] = scores.grades;
  json["confusion"] = scores.model.confusion.counts;
  for (const auto& curve : scores.model.grade_rocs) json["auc_by_grade"].push_back(area_under(curve));
  for (std::size_t rank = 0; rank < model.ranking.size(); ++rank) {
    const auto feature = model.ranking[rank];
    json["ranking"].push_back({{"feature", model.features[feature]},
                               {"gini_importance", model.importance[feature]},
                               {"correlation", model.correlation[feature]},
                               {"kept", rank < model.kept}});
  }
  for (std::size_t i = 0; i < model.counts_tried.size(); ++i) {
    json["auc_by_feature_count"].push_back({{"features", model.counts_tried[i]}, {"micro_auc", model.auc_by_count[i]}});
  }
  return json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

void add_bloom_figures(Findings& findings, const BloomScores& scores, const std::string& current) {
  findings.heading("Beside the baselines");
  TextTable table{{"Method", "Accuracy", "Micro AUC", "Macro F1", "AUC, top two grades"}, {}, 0};
  for (const auto& [key, label, score] : bloom_methods(scores)) {
    table.rows.push_back({label, three_places(score->confusion.accuracy()), three_places(area_under(score->micro_roc)),
                          three_places(score->confusion.macro_f1()), three_places(score->top_two_auc)});
  }
  findings.table(table);

  const auto& own = scores.model.confusion;
  const auto& baseline = (scores.same_as_now ? *scores.same_as_now : scores.grade_shares).confusion;
  const auto name =
      scores.same_as_now ? fmt::format("same grade as now ({})", printable(current)) : "the commonest grade";
  findings.paragraph(verdict_against(name, "accuracy", own.accuracy() - baseline.accuracy(),
                                     three_places(own.accuracy()), three_places(baseline.accuracy())));
  findings.paragraph(verdict_against(name, "macro F1", own.macro_f1() - baseline.macro_f1(),
                                     three_places(own.macro_f1()), three_places(baseline.macro_f1())));
  if (!scores.same_as_now) findings.paragraph("To compare with \"same grade as now\", name its column with --current.");
}

void add_bloom_selection(Findings& findings, const BloomModel& model) {
  findings.heading("Feature ranking");
  findings.table(bloom_ranking_table(model));
  findings.paragraph("Each AUC is that of the features down to that rank, on training rows that were held out.");
  BarChart bars{"Importance and correlation",
                "",
                pick(model.features, model.ranking),
                {{"Gini importance", pick(model.importance, model.ranking)}, {"Size of correlation"}}};
  for (const auto feature : model.ranking) bars.series[1].values.push_back(std::abs(model.correlation[feature]));
  Series tried{"", {}, Mark::line_and_dots};
  for (std::size_t i = 0; i < model.counts_tried.size(); ++i) {
    tried.points.push_back({static_cast<double>(model.counts_tried[i]), model.auc_by_count[i]});
  }
  findings.page().bars(bars).chart(
      {fmt::format("AUC against feature count ({} kept)", model.kept), {"Features"}, {"Micro AUC"}, {tried}});
}

Series roc_series(std::string_view name, const std::vector<tabular::RocPoint>& curve) {
  Series series{fmt::format("{} ({})", name, three_places(area_under(curve)))};
  for (const auto& point : curve) series.points.push_back({point.false_rate, point.true_rate});
  return series;
}

void add_roc_curves(Report& page, const BloomScores& scores) {
  Chart methods{"ROC by method, micro-averaged (AUC)", {"False positive rate", 0, 1}, {"True positive rate", 0, 1}};
  Chart grades{"The model's ROC for each grade against the rest (AUC)", methods.x, methods.y};
  for (const auto& method : bloom_methods(scores)) {
    methods.series.push_back(roc_series(method.label, method.score->micro_roc));
  }
  for (std::size_t grade = 0; grade < scores.grades.size(); ++grade) {
    const auto& curve = scores.model.grade_rocs[grade];
    if (!curve.empty()) grades.series.push_back(roc_series("Grade " + scores.grades[grade], curve));
  }
  page.heading("ROC curves").chart(methods).chart(grades);
}

void add_bloom_confusion(Findings& findings, const BloomScores& scores) {
  const auto& confusion = scores.model.confusion;
  findings.heading("Confusion matrix");
  TextTable table{{"Actual grade"}};
  for (std::size_t grade = 0; grade < scores.grades.size(); ++grade) {
    table.header.push_back("Said " + scores.grades[grade]);
    auto& row = table.rows.emplace_back(Names{scores.grades[grade]});
    for (const double count : confusion.counts[grade]) row.push_back(fmt::format("{:.0f}", count));
    row.insert(row.end(), {three_places(confusion.precision(grade)), three_places(confusion.recall(grade))});
  }
  table.header.insert(table.header.end(), {"Precision", "Recall"});
  findings.table(table);
  findings.page().heat_map({"Rows by grade", "Actual", "Predicted", scores.grades, scores.grades, confusion.counts});
}

}  // namespace

TextTable bloom_ranking_table(const BloomModel& model) {
  TextTable table{{"Rank", "Feature", "Gini importance", "Correlation", "Score", "AUC", "Kept"}};
  for (const auto feature : model.ranking) {
    const auto rank = table.rows.size() + 1;
    const auto tried = std::ranges::find(model.counts_tried, rank);
    const double auc =
        tried == model.counts_tried.end() ? blank : model.auc_by_count[tried - model.counts_tried.begin()];
    table.rows.push_back({std::to_string(rank), model.features[feature], three_places(model.importance[feature]),
                          three_places(model.correlation[feature]),
                          three_places(model.importance[feature] + std::abs(model.correlation[feature])),
                          three_places(auc), rank <= model.kept ? "yes" : "no"});
  }
  return table;
}

Result<> report_bloom(const Trained<BloomModel>& trained, const BloomScores& scores, Names warnings,
                      const Request& request, std::ostream& out) {
  const auto& [model, origin] = trained;
  warnings.insert(warnings.end(), model.warnings.begin(), model.warnings.end());
  Findings findings("Bloom grade: " + origin.columns.target,
                    fmt::format("Trained on {} rows, scored on {}.", origin.rows, scores.model.confusion.total()),
                    warnings);
  add_bloom_figures(findings, scores, origin.columns.current);
  add_bloom_selection(findings, model);
  add_roc_curves(findings.page(), scores);
  add_bloom_confusion(findings, scores);
  return findings.deliver(request, bloom_json(trained, scores, warnings), out);
}

}  // namespace pondwatch::planning
