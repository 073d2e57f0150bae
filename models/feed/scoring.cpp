#include "models/feed/scoring.hpp"

#include <cmath>

#include "models/feed/comparable.hpp"
#include "models/feed/window.hpp"

namespace pondwatch {
namespace {

class FeedErrorSums {
 public:
  void add(double predicted_g, double eaten_g) {
    const double error_g = std::abs(predicted_g - eaten_g);
    ++rows_;
    eaten_g_ += eaten_g;
    absolute_ += error_g;
    squared_ += error_g * error_g;
    relative_ += error_g / eaten_g;
  }

  [[nodiscard]] FeedErrors errors() const {
    if (rows_ == 0) return {};
    const auto rows = static_cast<double>(rows_);
    return {rows_, 100 * absolute_ / eaten_g_, std::sqrt(squared_ / rows), absolute_ / rows, 100 * relative_ / rows};
  }

 private:
  std::size_t rows_ = 0;
  double eaten_g_ = 0, absolute_ = 0, squared_ = 0, relative_ = 0;
};

std::optional<double> last_feeding_g(std::span<const Intake> past, Time next) {
  for (const std::size_t row : same_hour_rows(past, next, usual_meal_gap(past))) {
    if (was_fed(past[row])) return past[row].feed_g;
  }
  for (std::size_t row = past.size(); row-- > 0;) {
    if (was_fed(past[row])) return past[row].feed_g;
  }
  return std::nullopt;
}

std::optional<double> known_total_g(std::span<const Intake> days) {
  double total_g = 0;
  for (const Intake& day : days) {
    if (!day.feed_g) return std::nullopt;
    total_g += *day.feed_g;
  }
  return total_g;
}

}  // namespace

std::vector<std::optional<double>> predict_meals(const FeedPredictor& model, std::span<const Intake> meals) {
  std::vector<std::optional<double>> predictions;
  std::size_t until_last_fed = 0;
  for (Intake meal : meals) {
    meal.feed_g.reset();  // The model is not shown the outcome that it is asked for.
    auto predicted_g = model.predict(readable_past(meals, meal.time), meal);
    // A long run of rows without feed has pushed every fed one out of the model's sight.
    if (!predicted_g) predicted_g = model.predict(readable_past(meals.first(until_last_fed), meal.time), meal);
    predictions.push_back(predicted_g);
    if (was_fed(meals[predictions.size() - 1])) until_last_fed = predictions.size();
  }
  return predictions;
}

std::vector<FeedOutcome> feed_outcomes(std::span<const std::optional<double>> predictions, const PondIntake& pond,
                                       Time from) {
  std::vector<FeedOutcome> outcomes;
  for (std::size_t row = 0; row < pond.meals.size(); ++row) {
    const Intake& meal = pond.meals[row];
    if (meal.time < from || !was_fed(meal)) continue;
    const auto last_g = last_feeding_g(readable_past(pond.meals, meal.time), meal.time);
    const auto& model_g = predictions[row];
    if (last_g && model_g) outcomes.push_back({meal.time, *meal.feed_g, *model_g, *last_g, meal.table_g});
  }
  return outcomes;
}

FeedScore score_feed(std::span<const FeedOutcome> outcomes) {
  FeedErrorSums model;
  FeedErrorSums last_feeding;
  FeedErrorSums table;
  for (const auto& outcome : outcomes) {
    model.add(outcome.model_g, outcome.eaten_g);
    last_feeding.add(outcome.last_feeding_g, outcome.eaten_g);
    if (outcome.table_g) table.add(*outcome.table_g, outcome.eaten_g);
  }
  FeedScore score{model.errors(), last_feeding.errors(), std::nullopt};
  if (table.errors().rows > 0) score.table = table.errors();
  return score;
}

FeedScore score_feed_model(const FeedPredictor& model, std::span<const PondIntake> ponds, Time from) {
  std::vector<FeedOutcome> outcomes;
  for (const auto& pond : ponds) {
    const auto more = feed_outcomes(predict_meals(model, pond.meals), pond, from);
    outcomes.insert(outcomes.end(), more.begin(), more.end());
  }
  return score_feed(outcomes);
}

std::vector<DaysOutcome> days_outcomes(const FeedPredictor& model, const PondIntake& pond, int days, Time from) {
  const auto predicted = predict_days_totals(&model, pond, days);
  const auto without_network = predict_days_totals(nullptr, pond, days);
  const auto meals = feeding_days(pond);
  const auto totals = daily_totals(pond).meals;
  const auto length = static_cast<std::size_t>(days);
  std::vector<DaysOutcome> outcomes;
  for (std::size_t day = length; day + length <= totals.size(); ++day) {
    const auto both = std::span(totals).subspan(day - length, 2 * length);
    const auto spanned = feeding_date(both.back().time, pond.zone) - feeding_date(both.front().time, pond.zone);
    if (totals[day].time < from || spanned.count() >= 2L * days) continue;
    const auto before_g = known_total_g(both.first(length));
    const double eaten_g = known_total_g(both.last(length)).value_or(0);
    const auto row = static_cast<std::size_t>(meals[day].data() - pond.meals.data());
    if (before_g && eaten_g > 0 && predicted[row] && without_network[row]) {
      outcomes.push_back({eaten_g, *predicted[row], without_network[row]->total_g, *before_g});
    }
  }
  return outcomes;
}

DaysScore score_days(std::span<const DaysOutcome> outcomes) {
  FeedErrorSums model;
  FeedErrorSums without_network;
  FeedErrorSums days_before;
  double in_range = 0;
  for (const auto& outcome : outcomes) {
    model.add(outcome.model.total_g, outcome.eaten_g);
    without_network.add(outcome.without_network_g, outcome.eaten_g);
    days_before.add(outcome.days_before_g, outcome.eaten_g);
    const auto& [low_g, high_g] = outcome.model.range;
    in_range += low_g <= outcome.eaten_g && outcome.eaten_g <= high_g ? 1 : 0;
  }
  return {model.errors(), without_network.errors(), days_before.errors(),
          outcomes.empty() ? 0 : 100 * in_range / static_cast<double>(outcomes.size())};
}

}  // namespace pondwatch
