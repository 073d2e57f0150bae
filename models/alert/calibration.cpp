#include "models/alert/calibration.hpp"

#include <algorithm>
#include <utility>

namespace pondwatch::alert {
namespace {
using Logits = std::array<float, level_count + 1>;

std::vector<Logits> logits_of(const LevelModel& model, const ExampleSource& source,
                              std::span<const LevelExample> examples) {
  LevelRunner runner(model);
  std::vector<Logits> logits(examples.size());
  for (std::size_t i = 0; i < examples.size(); ++i) {
    std::ranges::copy(runner.logits(source.water_at(examples[i].draw), examples[i].side), logits[i].begin());
  }
  return logits;
}

double summed_log_loss(const LevelModel& model, std::span<const LevelExample> examples,
                       std::span<const Logits> logits) {
  const auto surprise = [](double chance) { return -std::log(std::max(chance, 1e-6)); };
  double sum = 0;
  for (std::size_t i = 0; i < examples.size(); ++i) {
    const auto& example = examples[i];
    if (example.now == Level::severe) continue;
    const auto chances = model.chances(logits[i], example.now);
    sum += surprise(chances.levels[level_index(example.worst)]);
    if (model.has_warning_head()) sum += surprise(example.severe_soon ? chances.severe_soon : 1 - chances.severe_soon);
  }
  return sum;
}
}  // namespace

Calibration calibrate(const LevelModel& model, const ExampleSource& source, std::span<const LevelExample> examples) {
  constexpr double pull_to_neutral = 50;  // Examples overlap, so they say far less than their number suggests.
  const auto logits = logits_of(model, source, examples);
  LevelModel trial = model;
  auto& fitted = trial.calibration = {};
  const auto cost = [&] {
    return summed_log_loss(trial, examples, logits) +
           pull_to_neutral * (std::pow(fitted.level_scale - 1, 2) + std::pow(fitted.stay_bias, 2) +
                              std::pow(fitted.warning_scale - 1, 2) + std::pow(fitted.warning_bias, 2));
  };
  // Four parameters of a convex cost: stepping each in turn, ever finer, is enough.
  double best = cost();
  for (const double step : {0.16, 0.08, 0.04, 0.02}) {
    for (double* value : {&fitted.level_scale, &fitted.stay_bias, &fitted.warning_scale, &fitted.warning_bias}) {
      for (const double move : {step, -step}) {
        for (int moves = 0; moves < 3; ++moves) {
          const double before = std::exchange(*value, *value + move);
          const double tried = cost();
          if (tried >= best) {
            *value = before;
            break;
          }
          best = tried;
        }
      }
    }
  }
  return fitted;
}

double calibrated_loss(const LevelModel& model, const ExampleSource& source, std::span<const LevelExample> examples) {
  return summed_log_loss(model, examples, logits_of(model, source, examples)) / static_cast<double>(examples.size());
}

}  // namespace pondwatch::alert
