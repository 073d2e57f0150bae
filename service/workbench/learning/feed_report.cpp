#include <algorithm>
#include <utility>

#include "proto/base/strings.hpp"
#include "service/workbench/learning/reports.hpp"

namespace pondwatch {
namespace {

std::string feed_network_label(nn::Architecture architecture) {
  switch (architecture) {
    case nn::Architecture::lstm:
      return "LSTM";
    case nn::Architecture::cnn_lstm:
      return "CNN-LSTM";
    case nn::Architecture::cnn_lstm_attn:
      return "CNN-LSTM-ATTN";
    default:
      return "Plain network";
  }
}

Figure feed_percent(std::string column, double percent, std::string key = {}) {
  return {std::move(column), fmt::format("{:.2f}%", percent), std::move(key), percent};
}

struct FeedMethod {
  std::string key;
  std::string label;
  FeedErrors errors;
};

std::vector<FeedMethod> feed_methods(const FeedScore& score) {
  std::vector<FeedMethod> methods{{"model", "Model", score.model},
                                  {"last_feeding", "Last feeding", score.last_feeding}};
  if (score.table) methods.push_back({"table", "Feed table", *score.table});
  return methods;
}

FigureRows feed_error_rows(const std::vector<FeedMethod>& methods) {
  FigureRows rows;
  for (const auto& [key, label, errors] : methods) {
    rows.push_back({key,
                    {{"Method", label},
                     count_figure("Rows", errors.rows, "rows"),
                     feed_percent("Total error", errors.total_error_pct, "total_error_pct"),
                     number_figure("RMSE (g)", errors.rmse_g, "rmse_g", 1),
                     number_figure("MAE (g)", errors.mae_g, "mae_g", 1),
                     feed_percent("MAPE", errors.mape_pct, "mape_pct")}});
  }
  return rows;
}

// The same object for all rows, each pond and each rival network.
nlohmann::json feed_score_json(const FeedScore& score) {
  nlohmann::json json{{"table", nullptr}};
  add_to_json(json, feed_error_rows(feed_methods(score)));
  return json;
}

// Highlights the best. The rows stay out of the JSON, which has each score whole.
void add_feed_errors(EvaluationReport& report, std::vector<FeedMethod> methods) {
  for (auto& method : methods) method.key.clear();
  const auto best =
      std::ranges::min_element(methods, {}, [](const auto& method) { return method.errors.total_error_pct; });
  report.table(feed_error_rows(methods), best - methods.begin());
}

std::string feed_verdict(const FeedScore& score) {
  const double model = score.model.total_error_pct;
  if (score.table && score.table->total_error_pct < std::min(model, score.last_feeding.total_error_pct)) {
    return "The feed table does better than the model on these rows.";
  }
  return model < score.last_feeding.total_error_pct ? "The model does better than repeating the last feeding."
                                                    : "Repeating the last feeding does at least as well as the model.";
}

Chart feed_pond_chart(const PondOutcomes& pond) {
  Series eaten{"Eaten", {}, Mark::dots};
  Series model{"Model", {}, Mark::line};
  Series table{"Feed table", {}, Mark::dashed};
  for (const auto& day : pond.by_day) {
    eaten.points.push_back({chart_x(day.time), day.eaten_g / 1000});
    model.points.push_back({chart_x(day.time), day.model_g / 1000});
    if (day.table_g) table.points.push_back({chart_x(day.time), *day.table_g / 1000});
  }
  Chart chart{"Pond " + pond.pond, {.time = pond.zone}, {.label = "kg a day", .min = 0}, {eaten, model}};
  if (!table.points.empty()) chart.series.push_back(table);
  return chart;
}

void add_feed_section(EvaluationReport& report, const char* key, std::string_view title, const FeedScore& score) {
  if (score.model.rows == 0) return;
  report.json()[key] = feed_score_json(score);
  add_feed_errors(report.heading(title), feed_methods(score));
  report.paragraph(feed_verdict(score));
}

void add_days_total(EvaluationReport& report, const DaysScore& score, int days) {
  if (score.model.rows == 0) return;
  const std::string before = days == 7 ? "Last week's total" : "The days before";
  const std::vector<FeedMethod> methods{{"model", "Model", score.model},
                                        {"without_network", "Model without the network", score.without_network},
                                        {"days_before", before, score.days_before}};
  auto& json = report.json()["days_total"] = {{"days", days}, {"in_range_pct", score.in_range_pct}};
  add_to_json(json, feed_error_rows(methods));
  add_feed_errors(report.heading(fmt::format("Totals of {}, forecast on the first", count_of(days, "day"))), methods);
  report.paragraph(fmt::format("{} The {}% range held {:.0f}% of the totals.",
                               score.model.total_error_pct < score.days_before.total_error_pct
                                   ? "The model does better than repeating the days before."
                                   : "Repeating the days before does at least as well as the model.",
                               likely_range_pct, score.in_range_pct));
}

void add_rival_networks(EvaluationReport& report, const FeedScores& scores) {
  report.heading("Networks compared").paragraph(scores.rivals_note);
  report.json()["networks_note"] = scores.rivals_note;
  if (scores.rivals.empty()) return;
  std::vector<FeedMethod> methods;
  for (const auto& [form, architecture, score] : scores.rivals) {
    const auto network = feed_network_label(architecture);
    methods.push_back({{}, fmt::format("{}, {}", network, name(form)), score.model});
    report.json()["networks"].emplace_back(feed_score_json(score)).update({{"network", network}, {"form", name(form)}});
  }
  const auto model_then_baselines = feed_methods(scores.rivals.back().score);
  methods.insert(methods.end(), model_then_baselines.begin() + 1, model_then_baselines.end());
  add_feed_errors(report, methods);

  BarChart bars{"Total error by method", "% of total feed", {}, {BarSeries{}}};
  for (const auto& method : methods) {
    bars.categories.push_back(method.label);
    bars.series[0].values.push_back(method.errors.total_error_pct);
  }
  report.page().bars(bars);
}

void add_feed_ponds(EvaluationReport& report, std::span<const PondOutcomes> ponds) {
  constexpr std::size_t most_charts = 12;
  FigureRows rows;
  for (const auto& pond : ponds) {
    const auto& score = pond.score;
    rows.push_back({"ponds/-",
                    {text_figure("Pond", pond.pond, "pond"), count_figure("Rows", score.model.rows),
                     feed_percent("Model", score.model.total_error_pct),
                     feed_percent("Last feeding", score.last_feeding.total_error_pct),
                     score.table ? feed_percent("Feed table", score.table->total_error_pct) : Figure{"Feed table"}},
                    feed_score_json(score)});
  }
  report.heading("Total error by pond").table(rows);
  for (const auto& pond : ponds.first(std::min(ponds.size(), most_charts))) report.page().chart(feed_pond_chart(pond));
  if (ponds.size() > most_charts) report.page().paragraph("Choose other ponds to plot with --pond.");
}

}  // namespace

EvaluationReport feed_report(const FeedScores& scores) {
  const auto& evaluation = scores.evaluation;
  EvaluationReport report("Feed model evaluation",
                          fmt::format("{}, beside the last feeding and the {} table", scores.model, scores.species),
                          {{"kind", "feed"}, {"model", scores.model}, {"species", scores.species}});
  std::vector<KeyFigure> headlines;
  for (const auto& method : feed_methods(evaluation.rows)) {
    headlines.push_back({method.label, feed_percent({}, method.errors.total_error_pct).cell, "total error"});
  }
  report.page().figures(headlines);
  report.paragraph("Total error is the sum of absolute errors over the sum of feed.");
  report.page().paragraph(
      "Each row is predicted from earlier rows alone. Rows that the model was trained on flatter it.");
  add_feed_section(report, "rows", "Rows with feed", evaluation.rows);
  add_feed_section(report, "daily_totals", "Totals per day from 04:00, each predicted as one row",
                   evaluation.daily_totals);
  add_feed_section(report, "summed_meals", "Totals per day from 04:00, adding up each meal's prediction",
                   evaluation.summed_meals);
  add_days_total(report, scores.days_total, scores.days);
  if (!scores.rivals_note.empty()) add_rival_networks(report, scores);
  add_feed_ponds(report, evaluation.ponds);
  return report;
}

}  // namespace pondwatch
