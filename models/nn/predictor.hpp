#pragma once

#include <memory>
#include <span>
#include <vector>

#include "models/nn/network.hpp"
#include "models/nn/stages.hpp"

namespace pondwatch::nn {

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
