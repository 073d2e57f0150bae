#pragma once

#include <memory>
#include <span>

#include "models/nn/kernels.hpp"

// The layers again for one example at a time: weights transposed and padded for the kernels, buffers made once.
namespace pondwatch::nn {

// Steps of `width` values, `stride` floats apart.
struct Sequence {
  const float* data = nullptr;
  Index steps = 0;
  Index width = 0;
  Index stride = 0;

  [[nodiscard]] const float* step(Index time) const { return data + time * stride; }
};

// Reads the sequence that it was built on, and writes its own.
class Stage {
 public:
  virtual ~Stage() = default;
  [[nodiscard]] virtual Sequence output() const = 0;
  virtual void run(const Kernels& kernel) = 0;
};

// Each takes its weights off the front of `weights`, laid out as the layer of the same name has them.
std::unique_ptr<Stage> dense_stage(const Sequence& x, Index outputs, bool relu, std::span<const float>& weights);
// With two directions, each one's state is padded within a step; only convolution_max_stage() reads that.
std::unique_ptr<Stage> lstm_stage(const Sequence& x, Index units, Index directions, std::span<const float>& weights);
std::unique_ptr<Stage> convolution_max_stage(const Sequence& x, Index units, Index taps,
                                             std::span<const float>& weights);
// Projection to queries, keys and values, attention, and the mean over time.
std::unique_ptr<Stage> attention_mean_stage(const Sequence& x, std::span<const float>& weights);

}  // namespace pondwatch::nn
