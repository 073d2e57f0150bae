#pragma once

#include <memory>
#include <span>
#include <vector>

#include "models/nn/kernels.hpp"
#include "models/nn/network.hpp"

namespace pondwatch::nn {

// Steps of `width` values, `stride` floats apart.
struct Sequence {
  const float* data = nullptr;
  Index steps = 0;
  Index width = 0;
  Index stride = 0;

  [[nodiscard]] const float* step(Index time) const { return data + time * stride; }
};

// A layer again, for one example at a time: weights transposed and padded for the kernels, buffers made once.
// Reads the sequence that it was built on, and writes its own.
class Stage {
 public:
  virtual ~Stage() = default;
  [[nodiscard]] virtual Sequence output() const = 0;
  virtual void run(const Kernels& kernel) = 0;
};

// Runs a network on one input at a time, on its own copy of the weights. It makes its buffers once and overwrites
// them in every run, so it never allocates, and each thread needs its own.
class Predictor {
 public:
  explicit Predictor(const Network& network);
  // The stages point into the buffers, which a move leaves where they are.
  Predictor(Predictor&&) = default;
  Predictor& operator=(Predictor&&) = default;

  [[nodiscard]] const NetworkShape& shape() const { return shape_; }
  // `input` holds shape().input_size() values. The shape().outputs results last until the next call.
  [[nodiscard]] std::span<const float> run(std::span<const float> input);

 private:
  // Returns the sequence whose last step the head reads.
  Sequence add_body(std::span<const float>& weights);

  NetworkShape shape_;
  std::vector<float> window_;
  std::vector<std::unique_ptr<Stage>> body_;
  Sequence features_;
  std::vector<float> head_input_;
  std::vector<std::unique_ptr<Stage>> head_;
  Sequence output_;
};

}  // namespace pondwatch::nn
