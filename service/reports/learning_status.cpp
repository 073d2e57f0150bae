#include "service/reports/learning_status.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "service/farm/records/history.hpp"
#include "service/learning/models_in_use.hpp"
#include "service/reports/figures.hpp"
#include "service/reports/text_table.hpp"
#include "service/store/reader.hpp"

namespace pondwatch {
namespace {

// Predictions are those published at the time, before any cut for the water.
std::vector<FeedOutcome> published_meal_outcomes(const PondContext& context, const StoredHistory& history, Time from) {
  std::map<Time, std::optional<double>> published;
  for (const auto& meal : history.meals) {
    if (meal.command.basis == "model") published[meal.command.time] = meal.command.predicted_g;
  }
  const PondIntake pond{context.pond.id, intake_evidence(context, history), context.farm.zone};
  std::vector<std::optional<double>> predictions;
  for (const auto& meal : pond.meals) predictions.push_back(published[meal.time]);
  return feed_outcomes(predictions, pond, from);
}

std::optional<double> share_of_eaten(const std::optional<FeedErrors>& errors) {
  return errors && errors->rows > 0 ? std::optional(errors->total_error_pct / 100) : std::nullopt;
}

TextTable recent_score_table(const LearningStatus& status) {
  TextTable table{{fmt::format("Last {} days", LiveScorer::kept_days), "Model", "Simple rules", "Out of"}};
  for (std::size_t i = 0; i < forecast_quantities.size(); ++i) {
    const auto& score = status.water.quantities[i];
    const auto quantity = name(forecast_quantities[i]);
    if (score.model.total() == 0) continue;
    table.rows.push_back(
        {fmt::format("{} level, F1", quantity), figure_cell(score.model.f1()),
         fmt::format("no change {}, trend {}", figure_cell(score.no_change.f1()), figure_cell(score.trend.f1())),
         fmt::format("{} forecasts", score.model.total())});
    if (score.warnings.episodes + score.warnings.warnings + score.threshold.warnings == 0) continue;
    table.rows.push_back({fmt::format("{} episodes warned", quantity), percent_cell(score.warnings.warned_share()),
                          "threshold " + percent_cell(score.threshold.warned_share()),
                          fmt::format("{} episodes", score.warnings.episodes)});
    table.rows.push_back({fmt::format("{} false per pond-week", quantity),
                          figure_cell(score.warnings.false_per_week(), 2),
                          "threshold " + figure_cell(score.threshold.false_per_week(), 2),
                          fmt::format("{:.1f} pond-weeks", score.warnings.weeks)});
  }
  if (const auto& night = status.water.night; night.error.count > 0) {
    const auto nights = fmt::format("{} nights", night.error.count);
    table.rows.push_back({"night minimum, error in mg/L", figure_cell(night.error.mean(), 2),
                          "last night " + figure_cell(night.last_night_error.mean(), 2), nights});
    table.rows.push_back({"night minimum in its 80% range", percent_cell(night.in_range.mean()), "", nights});
  }
  if (const auto& meals = status.meals; meals.model.rows > 0) {
    const auto cell = [](const std::optional<FeedErrors>& errors) { return percent_cell(share_of_eaten(errors), 1); };
    table.rows.push_back({"meal error", cell(meals.model),
                          fmt::format("last feeding {}, table {}", cell(meals.last_feeding), cell(meals.table)),
                          fmt::format("{} meals", meals.model.rows)});
  }
  return table;
}
}  // namespace

Result<LearningStatus> read_learning_status(const FarmSettings& farm, const FeedingSettings& feeding,
                                            const LearningSettings& settings, Time now) {
  const auto models = load_models_in_use(farm.data_dir, settings);
  LearningStatus status{models.alert.name, models.feed.name, {}, models.registry.last_run()};
  for (const auto& problem : {models.alert.problem, models.feed.problem}) {
    if (problem) status.problems.push_back(*problem);
  }

  const auto reader = PONDWATCH_TRY(store::Reader::open(farm.data_dir));
  if (const auto saved = PONDWATCH_TRY(reader.note(LiveScorer::note_key))) {
    LiveScorer scorer;
    if (const auto restored = scorer.restore(*saved); !restored) status.problems.push_back(restored.error().message);
    status.water = scorer.recent(now);
  }
  const Time from = now - LiveScorer::kept_days * 24h;
  std::vector<FeedOutcome> outcomes;
  for (const auto& pond : farm.ponds()) {
    if (pond.programme.empty()) continue;
    const StoredHistory history{PONDWATCH_TRY(reader.records(pond.id)),
                                PONDWATCH_TRY(reader.meals(pond.id, {from - 7 * 24h, now}))};
    std::ranges::copy(published_meal_outcomes({pond, farm, feeding}, history, from), std::back_inserter(outcomes));
  }
  status.meals = score_feed(outcomes);
  return status;
}

std::string to_text(const LearningStatus& status, const Zone& zone) {
  auto text =
      fmt::format("Models: {} for water, {} for feed. Last retraining: {}.\n", status.alert_model, status.feed_model,
                  status.last_retraining ? zone.format(*status.last_retraining) : "none yet");
  for (const auto& problem : status.problems) text += fmt::format("Problem: {}\n", problem);
  const auto table = recent_score_table(status);
  return text + (table.rows.empty() ? "No forecast has been scored against its baselines lately.\n" : to_text(table));
}

nlohmann::json as_json(const LearningStatus& status) {
  const auto& meals = status.meals;
  nlohmann::json scores{{"days", LiveScorer::kept_days},
                        {"night", as_json(status.water.night)},
                        {"feed",
                         {{"meals", meals.model.rows},
                          {"error", figure_json(share_of_eaten(meals.model))},
                          {"last_feeding_error", figure_json(share_of_eaten(meals.last_feeding))},
                          {"table_error", figure_json(share_of_eaten(meals.table))}}}};
  for (std::size_t i = 0; i < forecast_quantities.size(); ++i) {
    const auto& score = status.water.quantities[i];
    scores[std::string(name(forecast_quantities[i]))] = {
        {"levels",
         {{"model", as_json(score.model)},
          {"no_change", as_json(score.no_change)},
          {"linear_trend", as_json(score.trend)}}},
        {"warnings", {{"model", as_json(score.warnings)}, {"threshold", as_json(score.threshold)}}}};
  }
  return {
      {"alert_model", status.alert_model},
      {"feed_model", status.feed_model},
      {"problems", status.problems},
      {"last_retraining", status.last_retraining ? nlohmann::json(rfc3339(*status.last_retraining)) : nlohmann::json()},
      {"scores", std::move(scores)}};
}

}  // namespace pondwatch
