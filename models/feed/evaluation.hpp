#pragma once

#include <span>
#include <string>
#include <vector>

#include "models/feed/scoring.hpp"
#include "models/feed/training.hpp"
#include "proto/types/species.hpp"

namespace pondwatch {

// Rows before `from` are history, and what rival networks may train on; the rest are scored.
struct SplitPond {
  PondIntake log;
  Time from = Time::min();
};

struct PondOutcomes {
  std::string pond;
  Zone zone;
  FeedScore score;
  std::vector<FeedOutcome> by_day;  // A log of meals is summed, so that it can be plotted.
};

struct FeedEvaluation {
  FeedScore rows;
  // For logs with several meals a day: the model run on a row a day, and its meals added up.
  FeedScore daily_totals;
  FeedScore summed_meals;
  std::vector<PondOutcomes> ponds;
};

struct FeedRival {
  FeedForm form = FeedForm::ratio;
  nn::Architecture architecture = nn::Architecture::flat;
  FeedScore score;
};

// Fills `table_g`, for the table baseline: a day's ration, shared equally among the usual number of meals.
void add_table_rations(PondIntake& pond, const FeedTable& table);

// Where the last fifth of the pond's days begins.
Time last_fifth_of_days(const PondIntake& pond);

// The table is only a baseline here: the model predicts without it, as `predict feed` does.
FeedEvaluation evaluate_feed_model(const FeedPredictor& model, std::span<const SplitPond> ponds);

// The forecast of `days` days' total, on the same rows.
DaysScore evaluate_days_totals(const FeedPredictor& model, std::span<const SplitPond> ponds, int days);

// Trains a plain network, LSTM, CNN-LSTM and CNN-LSTM-ATTN in both forms from random weights, and scores them.
Result<std::vector<FeedRival>> compare_feed_networks(std::span<const SplitPond> ponds, FeedTrainingOptions options);

}  // namespace pondwatch
