#pragma once

#include <span>
#include <string>
#include <vector>

#include "models/alert/alert_model.hpp"

namespace pondwatch::alert {

// Days of readings, over all ponds, below which a network is not trained.
inline constexpr double least_level_days = 3;
inline constexpr double least_outlook_days = 14;

struct TrainingSettings {
  Form form = Form::full;
  nn::Architecture architecture = nn::Architecture::cov_bilstm;
  Tick horizon = ticks(60min);
  double gamma = 0.5;  // The weight of the transition penalty.
  std::uint64_t seed = 1;
  std::size_t examples = 0;  // Shown to the oxygen network in all. 0: as many as suit the data.
  bool show_progress = false;
};

// With `start`, training goes on gently from its weights, and takes its form and horizon.
Result<LevelModel> train_levels(std::span<const WaterSeries> ponds, Quantity quantity, const TrainingSettings& settings,
                                const std::optional<LevelModel>& start = {});
Result<nn::Network> train_outlook(std::span<const WaterSeries> ponds, const TrainingSettings& settings,
                                  const std::optional<nn::Network>& start = {});

struct TrainedModel {
  AlertModel model;
  std::vector<std::string> notes;  // What the data was not enough for.
};

// Needs oxygen. A part that the data cannot train is taken from `fallback`, where that has one for the same horizon.
Result<TrainedModel> train_alert_model(std::span<const WaterSeries> ponds, const TrainingSettings& settings,
                                       const std::optional<AlertModel>& fallback);

// The mean losses on examples from `first` on, the same ones for every model. nullopt if there are too few.
std::optional<double> level_loss_from(std::span<const WaterSeries> ponds, Quantity quantity, const LevelModel& model,
                                      Tick first);
std::optional<double> outlook_loss_from(std::span<const WaterSeries> ponds, const nn::Network& network, Tick first);

}  // namespace pondwatch::alert
