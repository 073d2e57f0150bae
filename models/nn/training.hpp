#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "models/common/progress.hpp"
#include "proto/base/result.hpp"

namespace pondwatch::nn {

class Graph;

// Examples are fetched as each batch needs them, so overlapping windows are never all in memory.
struct Examples {
  std::size_t size = 0;
  // Writes every element of `input`, all finite.
  std::function<void(std::size_t index, std::span<float> input)> fetch;
  // Returns the example's loss and adds its derivative to `gradient`, which starts at zero. See losses.hpp.
  std::function<float(std::size_t index, std::span<const float> output, std::span<float> gradient)> loss;
};

struct TrainingOptions {
  int epochs = 20;
  int batch_size = 64;                 // Multiples of 16 waste nothing.
  std::size_t examples_per_epoch = 0;  // An epoch takes only this many, each in its turn. 0: all of them.
  float learning_rate = 3e-3F;
  float final_rate_share = 0.05F;  // The rate falls to this share along a cosine. 1 keeps it constant.
  float weight_decay = 0;          // Decoupled, as in AdamW.
  float clip_norm = 1;             // Of a batch's mean gradient. 0: no clipping.
  std::uint64_t seed = 1;          // Of the order of examples.
  ProgressCallback progress;
};

// Adam on the mean loss. Keeps the weights of the epoch with the least validation loss, or of the last epoch if
// `validation` is empty. On failure the weights are unchanged.
Result<> fit(Graph& graph, std::span<float> weights, const Examples& training, const Examples& validation,
             const TrainingOptions& options);

// The mean loss. Unless `gradient` is empty, also overwrites it with the derivative by each weight.
double mean_loss(Graph& graph, std::span<const float> weights, const Examples& examples,
                 std::span<float> gradient = {});

// Shrinks the gradient to a Euclidean norm of `limit` if it is longer.
void clip_gradient(std::span<float> gradient, float limit);

}  // namespace pondwatch::nn
