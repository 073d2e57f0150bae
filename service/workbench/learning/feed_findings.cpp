#include "service/workbench/learning/feed_findings.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "proto/base/strings.hpp"

namespace pondwatch {
namespace {

constexpr std::size_t feed_ponds_plotted = 12;

struct FeedSection {
  const char* key;
  const char* title;
  const FeedScore* score;
};

std::vector<FeedSection> feed_sections(const FeedEvaluation& evaluation) {
  std::vector<FeedSection> sections{
      {"rows", "Rows with feed", &evaluation.rows},
      {"daily_totals", "Totals per day from 04:00, each predicted as one row", &evaluation.daily_totals},
      {"summed_meals", "Totals per day from 04:00, adding up each meal's prediction", &evaluation.summed_meals}};
  std::erase_if(sections, [](const FeedSection& section) { return section.score->model.rows == 0; });
  return sections;
}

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

std::string feed_percent(double value) { return fmt::format("{:.2f}%", value); }

using NamedFeedErrors = std::vector<std::pair<std::string, FeedErrors>>;

NamedFeedErrors with_feed_baselines(NamedFeedErrors methods, const FeedScore& score) {
  methods.emplace_back("Last feeding", score.last_feeding);
  if (score.table) methods.emplace_back("Feed table", *score.table);
  return methods;
}

NamedFeedErrors feed_rival_errors(const std::vector<FeedRival>& rivals) {
  NamedFeedErrors methods;
  for (const auto& rival : rivals) {
    methods.emplace_back(fmt::format("{}, {}", feed_network_label(rival.architecture), name(rival.form)),
                         rival.score.model);
  }
  return with_feed_baselines(std::move(methods), rivals.back().score);
}

TextTable feed_error_table(const NamedFeedErrors& methods) {
  TextTable table{.header = {"Method", "Rows", "Total error", "RMSE (g)", "MAE (g)", "MAPE"}, .highlight = 0};
  for (const auto& [method, errors] : methods) {
    if (errors.total_error_pct < methods[*table.highlight].second.total_error_pct) table.highlight = table.rows.size();
    table.rows.push_back({method, std::to_string(errors.rows), feed_percent(errors.total_error_pct),
                          fmt::format("{:.1f}", errors.rmse_g), fmt::format("{:.1f}", errors.mae_g),
                          feed_percent(errors.mape_pct)});
  }
  return table;
}

TextTable feed_score_table(const FeedScore& score) {
  return feed_error_table(with_feed_baselines({{"Model", score.model}}, score));
}

TextTable feed_pond_table(const FeedEvaluation& evaluation) {
  TextTable table{.header = {"Pond", "Rows", "Model", "Last feeding", "Feed table"}};
  for (const auto& pond : evaluation.ponds) {
    const FeedScore& score = pond.score;
    table.rows.push_back({pond.pond, std::to_string(score.model.rows), feed_percent(score.model.total_error_pct),
                          feed_percent(score.last_feeding.total_error_pct),
                          score.table ? feed_percent(score.table->total_error_pct) : ""});
  }
  return table;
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

BarChart feed_error_bars(const NamedFeedErrors& methods) {
  BarChart chart{"Total error by method", "% of total feed", {}, {BarSeries{}}};
  for (const auto& [method, errors] : methods) {
    chart.categories.push_back(method);
    chart.series[0].values.push_back(errors.total_error_pct);
  }
  return chart;
}

nlohmann::json feed_errors_json(const FeedErrors& errors) {
  return {{"rows", errors.rows},
          {"total_error_pct", errors.total_error_pct},
          {"rmse_g", errors.rmse_g},
          {"mae_g", errors.mae_g},
          {"mape_pct", errors.mape_pct}};
}

nlohmann::json feed_score_json(const FeedScore& score) {
  return {{"model", feed_errors_json(score.model)},
          {"last_feeding", feed_errors_json(score.last_feeding)},
          {"table", score.table ? feed_errors_json(*score.table) : nlohmann::json()}};
}

}  // namespace

std::string FeedFindings::text() const {
  std::string out = fmt::format("Model {}, beside the {} table. Total error is absolute error over total feed.\n",
                                printable(model), species);
  for (const auto& section : feed_sections(evaluation)) {
    out += fmt::format("\n{}\n{}{}\n", section.title, to_text(feed_score_table(*section.score)),
                       feed_verdict(*section.score));
  }
  out += "\nTotal error by pond\n" + to_text(feed_pond_table(evaluation));
  if (!rivals_note.empty()) out += "\n" + rivals_note + "\n";
  if (!rivals.empty()) out += to_text(feed_error_table(feed_rival_errors(rivals)));
  return out;
}

std::string FeedFindings::json() const {
  nlohmann::json out{{"kind", "feed"}, {"model", model}, {"species", species}};
  for (const auto& section : feed_sections(evaluation)) out[section.key] = feed_score_json(*section.score);
  for (const auto& pond : evaluation.ponds) {
    out["ponds"].push_back(feed_score_json(pond.score));
    out["ponds"].back()["pond"] = pond.pond;
  }
  if (!rivals_note.empty()) out["networks_note"] = rivals_note;
  for (const auto& rival : rivals) {
    out["networks"].push_back(feed_score_json(rival.score));
    out["networks"].back().update({{"network", feed_network_label(rival.architecture)}, {"form", name(rival.form)}});
  }
  return out.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

Report FeedFindings::report() const {
  Report page("Feed model evaluation", fmt::format("{}, beside the last feeding and the {} table", model, species));
  std::vector<KeyFigure> figures;
  for (const auto& [method, errors] : with_feed_baselines({{"Model", evaluation.rows.model}}, evaluation.rows)) {
    figures.push_back({method, feed_percent(errors.total_error_pct), "total error"});
  }
  page.figures(figures).paragraph(
      "Total error is the sum of absolute errors over the sum of feed. Each row is predicted from earlier rows alone. "
      "Rows that the model was trained on flatter it.");
  for (const auto& section : feed_sections(evaluation)) {
    page.heading(section.title).table(feed_score_table(*section.score)).paragraph(feed_verdict(*section.score));
  }
  page.heading("Networks compared").paragraph(rivals_note);
  if (!rivals.empty()) {
    const auto methods = feed_rival_errors(rivals);
    page.table(feed_error_table(methods)).bars(feed_error_bars(methods));
  }
  page.heading("Total error by pond").table(feed_pond_table(evaluation));
  const auto plotted = std::span(evaluation.ponds).first(std::min(evaluation.ponds.size(), feed_ponds_plotted));
  for (const auto& pond : plotted) page.chart(feed_pond_chart(pond));
  if (plotted.size() < evaluation.ponds.size()) page.paragraph("Choose other ponds to plot with --pond.");
  return page;
}

}  // namespace pondwatch
