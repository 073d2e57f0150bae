#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace pondwatch {

// Where a training run stands.
struct Progress {
  std::string_view stage;  // Such as "epoch" or "forest".
  int step = 0;            // From 1 to `steps`.
  int steps = 0;
  std::optional<double> loss;
  std::optional<double> validation_loss;
};

// May be empty.
using ProgressCallback = std::function<void(const Progress&)>;

// Logs "<label>: epoch 3 of 80, loss 0.412, validation 0.455", at most twenty lines a stage.
ProgressCallback log_progress(std::string label);

}  // namespace pondwatch
