#pragma once

#include <optional>
#include <span>
#include <vector>

#include "models/feed/days_total.hpp"
#include "models/feed/pond_log.hpp"

namespace pondwatch {

struct FeedErrors {
  std::size_t rows = 0;
  double total_error_pct = 0;  // Total absolute error over total feed.
  double rmse_g = 0;
  double mae_g = 0;
  double mape_pct = 0;
};

// A meal or day beside what each method would have said from earlier rows alone.
struct FeedOutcome {
  Time time;
  double eaten_g = 0;
  double model_g = 0;
  double last_feeding_g = 0;  // At the same hour on the last day with one; for a day, the last day with feed.
  std::optional<double> table_g;
};

// All on the same rows, except that the table is scored only where there is one.
struct FeedScore {
  FeedErrors model;
  FeedErrors last_feeding;
  std::optional<FeedErrors> table;
};

// The total of several days beside its forecasts.
struct DaysOutcome {
  double eaten_g = 0;
  DaysTotal model;
  double without_network_g = 0;
  double days_before_g = 0;  // The total of as many days before: for seven, last week's.
};

struct DaysScore {
  FeedErrors model;
  FeedErrors without_network;
  FeedErrors days_before;
  double in_range_pct = 0;
};

// One for each meal.
std::vector<std::optional<double>> predict_meals(const FeedPredictor& model, std::span<const Intake> meals);

// The fed rows from `from` on that follow an earlier fed row. Rows before `from` serve as history.
std::vector<FeedOutcome> feed_outcomes(std::span<const std::optional<double>> predictions, const PondIntake& pond,
                                       Time from = Time::min());

FeedScore score_feed(std::span<const FeedOutcome> outcomes);
FeedScore score_feed_model(const FeedPredictor& model, std::span<const PondIntake> ponds, Time from = Time::min());

// One for each feeding day from `from` on with `days` known days before it, and as many that begin with it.
std::vector<DaysOutcome> days_outcomes(const FeedPredictor& model, const PondIntake& pond, int days, Time from);
DaysScore score_days(std::span<const DaysOutcome> outcomes);

}  // namespace pondwatch
