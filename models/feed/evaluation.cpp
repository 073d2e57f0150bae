#include "models/feed/evaluation.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "models/feed/feed_model.hpp"

namespace pondwatch {
namespace {

using Outcomes = std::vector<FeedOutcome>;

PondIntake without_table(PondIntake pond) {
  for (Intake& meal : pond.meals) meal.table_g.reset();
  return pond;
}

void append_outcomes(Outcomes& all, const Outcomes& more) { all.insert(all.end(), more.begin(), more.end()); }

Outcomes row_outcomes(const FeedPredictor& model, const PondIntake& pond, Time from) {
  return feed_outcomes(predict_meals(model, without_table(pond).meals), pond, from);
}

Outcomes summed_meal_outcomes(const FeedPredictor& model, const PondIntake& pond, Time from) {
  PondIntake predicted = without_table(pond);
  const auto predictions = predict_meals(model, predicted.meals);
  for (std::size_t row = 0; row < predictions.size(); ++row) predicted.meals[row].feed_g = predictions[row];
  std::vector<std::optional<double>> sums;
  for (const Intake& day : daily_totals(predicted).meals) sums.push_back(day.feed_g);
  return feed_outcomes(sums, daily_totals(pond), from);
}

}  // namespace

void add_table_rations(PondIntake& pond, const FeedTable& table) {
  std::vector<std::size_t> meals_by_day;
  for (const auto day : feeding_days(pond)) meals_by_day.push_back(day.size());
  std::sort(meals_by_day.begin(), meals_by_day.end());
  double count = 0;
  double weight_g = 0;
  for (Intake& meal : pond.meals) {
    if (meal.count > 0) count = meal.count;
    if (meal.mean_weight_g > 0) weight_g = meal.mean_weight_g;
    const auto percent = table.percent_per_day(weight_g);
    if (!percent || count * weight_g == 0) continue;
    meal.table_g = count * weight_g * *percent / 100 / static_cast<double>(meals_by_day[meals_by_day.size() / 2]);
  }
}

Time last_fifth_of_days(const PondIntake& pond) {
  const auto days = feeding_days(pond);
  return days.empty() ? Time::max() : days[days.size() * 4 / 5].front().time;
}

FeedEvaluation evaluate_feed_model(const FeedPredictor& model, std::span<const SplitPond> ponds) {
  FeedEvaluation evaluation;
  Outcomes all_rows;
  Outcomes all_totals;
  Outcomes all_sums;
  for (const auto& [pond, from] : ponds) {
    Outcomes rows = row_outcomes(model, pond, from);
    if (rows.empty()) continue;
    append_outcomes(all_rows, rows);
    const FeedScore score = score_feed(rows);
    if (logs_each_meal(pond)) {
      append_outcomes(all_totals, row_outcomes(model, daily_totals(pond), from));
      rows = summed_meal_outcomes(model, pond, from);
      append_outcomes(all_sums, rows);
    }
    evaluation.ponds.push_back({pond.pond, pond.zone, score, std::move(rows)});
  }
  evaluation.rows = score_feed(all_rows);
  evaluation.daily_totals = score_feed(all_totals);
  evaluation.summed_meals = score_feed(all_sums);
  return evaluation;
}

DaysScore evaluate_days_totals(const FeedPredictor& model, std::span<const SplitPond> ponds, int days) {
  std::vector<DaysOutcome> outcomes;
  for (const auto& [pond, from] : ponds) {
    if (from == Time::max()) continue;
    const auto more = days_outcomes(model, pond, days, from);
    outcomes.insert(outcomes.end(), more.begin(), more.end());
  }
  return score_days(outcomes);
}

Result<std::vector<FeedRival>> compare_feed_networks(std::span<const SplitPond> ponds, FeedTrainingOptions options) {
  using nn::Architecture;
  std::vector<PondIntake> training;
  for (const auto& split : ponds) {
    auto& earlier = training.emplace_back(without_table(split.log));
    std::erase_if(earlier.meals, [&](const Intake& meal) { return meal.time >= split.from; });
  }
  const ProgressCallback progress = std::exchange(options.progress, {});
  options.from_scratch = true;
  std::vector<FeedRival> rivals;
  constexpr std::array forms{FeedForm::published, FeedForm::ratio};
  constexpr std::array kinds{Architecture::flat, Architecture::lstm, Architecture::cnn_lstm,
                             Architecture::cnn_lstm_attn};
  for (const auto form : forms) {
    for (const auto kind : kinds) {
      if (progress) progress({"network", static_cast<int>(rivals.size()) + 1, forms.size() * kinds.size()});
      options.form = form;
      options.architecture = kind;
      const auto file = PONDWATCH_TRY(train_feed_model(training, options));
      rivals.push_back({form, kind, evaluate_feed_model(*PONDWATCH_TRY(open_feed_model(file)), ponds).rows});
    }
  }
  return rivals;
}

}  // namespace pondwatch
