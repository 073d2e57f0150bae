#include <limits>

#include "service/reports/figures.hpp"
#include "service/workbench/learning/alert_findings.hpp"

namespace pondwatch {
namespace {
double plotted(std::optional<double> value) { return value.value_or(std::numeric_limits<double>::quiet_NaN()); }

std::vector<KeyFigure> oxygen_headlines(const alert::Evaluation& evaluation) {
  const auto& score = evaluation.quantities[Quantity::oxygen];
  const auto& threshold = score.rules.back().warnings;
  return {{"Oxygen level, F1", figure_cell(score.levels.f1()), "no change: " + figure_cell(score.rules[0].levels.f1())},
          {"Episodes warned", percent_cell(score.normal().warned_share()),
           "threshold: " + percent_cell(threshold.warned_share())},
          {"False warnings per pond-week", figure_cell(score.normal().false_per_week(), 2),
           "threshold: " + figure_cell(threshold.false_per_week(), 2)},
          {"Night minimum, error in mg/L", figure_cell(evaluation.night.error.mean(), 2),
           "same as last night: " + figure_cell(evaluation.night.last_night_error.mean(), 2)}};
}

HeatMap level_confusion(const alert::LevelScore& score) {
  const std::vector<std::string> levels{"none", "light", "medium", "severe"};
  HeatMap map{"Forecast level against what followed", "Worst level that followed", "Forecast", levels, levels};
  for (const auto& row : score.counts) map.values.emplace_back(row.begin() + 1, row.end());
  return map;
}

Chart warning_trade_off(const alert::QuantityScore& score) {
  const auto point = [](const alert::WarningScore& warnings) {
    return ChartPoint{plotted(warnings.false_per_week()), plotted(warnings.warned_share())};
  };
  Chart chart{"Warned episodes against false warnings", {"False warnings per pond-week", 0}, {"Share warned", 0, 1}};
  chart.series.push_back({"model: low, normal, high", {}, Mark::line_and_dots});
  for (const auto& warnings : score.warnings) chart.series[0].points.push_back(point(warnings));
  for (const auto& rule : std::span(score.rules).subspan(1))
    chart.series.push_back({rule.name, {point(rule.warnings)}, Mark::dots});
  return chart;
}

Chart risk_reliability(const alert::QuantityScore& score) {
  Chart chart{"Do the probabilities hold?", {"Forecast chance of severe water", 0, 1}, {"Share that followed", 0, 1}};
  chart.series = {{"model", {}, Mark::line_and_dots}, {"perfect", {{0, 0}, {1, 1}}, Mark::dashed}};
  for (const auto& bin : score.risks) {
    if (bin.said.count >= 10) chart.series[0].points.push_back({*bin.said.mean(), *bin.happened.mean()});
  }
  return chart;
}

Chart nights_of_pond(const std::string& pond, const alert::Evaluation& evaluation) {
  Chart chart{"Lowest oxygen by night: " + pond, {.time = Zone{}}, {"mg/L", 0}};
  chart.series = {{"measured", {}, Mark::dots},
                  {"outlook", {}},
                  {"low end of the range", {}, Mark::dashed},
                  {"high end", {}, Mark::dashed}};
  for (const auto& night : evaluation.nights) {
    const std::array values{night.lowest, night.outlook.min_do_mg_l, night.outlook.low, night.outlook.high};
    for (std::size_t i = 0; i < values.size(); ++i)
      chart.series[i].points.push_back({chart_x(night.evening), values[i]});
  }
  return chart;
}

Chart by_training_size(const alert::Study& study, const std::string& label,
                       std::optional<double> (alert::LevelScore::*figure)() const) {
  Chart chart{fmt::format("{} at {} minutes against training-set size", label, alert::study_horizons_min.back()),
              {"% of the training data"},
              {label}};
  for (const auto& row : study.rows) {
    if (row.by_size.empty()) continue;
    auto& series = chart.series.emplace_back(
        Series{row.name, {}, &row == &study.rows.back() ? Mark::dashed : Mark::line_and_dots});
    for (std::size_t i = 0; i < row.by_size.size(); ++i) {
      series.points.push_back({100 * alert::study_size_shares[i], plotted((row.by_size[i].*figure)())});
    }
  }
  return chart;
}

void add_study(Report& report, const alert::Study& study) {
  report.heading("The network beside its variants and rivals")
      .paragraph(fmt::format(
          "Each is trained afresh, briefly and once, on the first {:.0f}% of every pond's oxygen readings, and "
          "scored on those that follow. Differences under about 0.01 are noise. Even lags are 20 samples "
          "2 minutes apart; uneven lags spread 20 samples over 24 hours.",
          100 * alert::study_training_share));
  if (study.interval > sample_period) {
    report.paragraph(
        "These logs have fewer readings than one every 2 minutes, so \"2 minutes\" means the next reading.");
  }
  BarChart bars{"F1 by horizon", "F1"};
  for (const int horizon : alert::study_horizons_min) bars.series.push_back({fmt::format("{} minutes", horizon)});
  for (const auto& row : study.rows) {
    bars.categories.push_back(row.name);
    for (std::size_t i = 0; i < row.by_horizon.size(); ++i)
      bars.series[i].values.push_back(plotted(row.by_horizon[i].f1()));
  }
  report.table(study_table(study)).bars(bars);
  report.chart(by_training_size(study, "Accuracy", &alert::LevelScore::accuracy));
  report.chart(by_training_size(study, "F1", &alert::LevelScore::f1));
}
}  // namespace

Report to_report(const AlertFindings& findings) {
  constexpr std::size_t most_night_charts = 6;
  const auto& all = findings.all;
  Report report(
      "Water forecasts beside the simple rules",
      fmt::format("{}, {} minutes ahead, with the bands of {}", findings.model, all.horizon_min, findings.species));
  if (all.quantities[Quantity::oxygen].levels.total() > 0) report.figures(oxygen_headlines(all));
  if (!findings.notes.empty()) report.list(findings.notes);
  report.paragraph(
      "F1 is the mean over the four levels, for the worst level from now through the horizon. An episode is a quarter "
      "of an hour of severe water after three hours with none. It is warned if a warning began 28 to 180 minutes "
      "earlier, and forewarned also if an earlier one still stood. A warning is false if there was no severe water "
      "within three hours either side.");

  for (const auto quantity : {Quantity::oxygen, Quantity::temperature, Quantity::ph}) {
    const auto& score = all.quantities[quantity];
    if (score.levels.total() == 0) continue;
    report.heading(quantity == Quantity::oxygen ? "Oxygen" : quantity == Quantity::ph ? "pH" : "Temperature");
    report.table(level_score_table(score, quantity)).heat_map(level_confusion(score.levels));
    if (score.normal().episodes > 0) report.chart(warning_trade_off(score)).chart(risk_reliability(score));
    if (quantity == Quantity::oxygen) report.table(pond_table(findings));
  }
  if (!all.nights.empty()) report.heading("The night outlook").table(night_table(all.night));
  for (const auto& [pond, evaluation] :
       std::span(findings.ponds).first(std::min(findings.ponds.size(), most_night_charts))) {
    if (!evaluation.nights.empty()) report.chart(nights_of_pond(pond, evaluation));
  }
  if (findings.study) add_study(report, *findings.study);
  return report;
}

}  // namespace pondwatch
