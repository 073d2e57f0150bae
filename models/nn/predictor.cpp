#include "models/nn/predictor.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

namespace pondwatch::nn {
namespace {

Sequence append_stage(std::vector<std::unique_ptr<Stage>>& stages, std::unique_ptr<Stage> stage) {
  return stages.emplace_back(std::move(stage))->output();
}

}  // namespace

Predictor::Predictor(const Network& network)
    : shape_(network.shape()), window_(static_cast<std::size_t>(shape_.steps) * shape_.inputs) {
  auto weights = network.weights();
  features_ = add_body(weights);
  head_input_.resize(features_.width + shape_.extras);
  output_ = {head_input_.data(), 1, std::ssize(head_input_), 0};
  if (shape_.hidden > 0) output_ = append_stage(head_, dense_stage(output_, shape_.hidden, true, weights));
  output_ = append_stage(head_, dense_stage(output_, shape_.outputs, false, weights));
  assert(weights.empty());
}

std::span<const float> Predictor::run(std::span<const float> input) {
  assert(input.size() == shape_.input_size());
  const Kernels& kernel = kernels();
  std::copy_n(input.begin(), window_.size(), window_.begin());
  for (const auto& stage : body_) stage->run(kernel);
  const auto extras = std::copy_n(features_.step(features_.steps - 1), features_.width, head_input_.begin());
  std::copy_n(input.last(shape_.extras).begin(), shape_.extras, extras);
  for (const auto& stage : head_) stage->run(kernel);
  return {output_.data, static_cast<std::size_t>(output_.width)};
}

Sequence Predictor::add_body(std::span<const float>& weights) {
  const Index inputs = shape_.inputs;
  Sequence x{window_.data(), shape_.steps, inputs, inputs};
  switch (shape_.architecture) {
    case Architecture::flat:
      return {x.data, 1, std::ssize(window_), 0};
    case Architecture::lstm:
      return append_stage(body_, lstm_stage(x, shape_.units, 1, weights));
    case Architecture::cov_bilstm:
      x = append_stage(body_, lstm_stage(x, shape_.units, 2, weights));
      return append_stage(body_, convolution_max_stage(x, shape_.units, shape_.taps, weights));
    case Architecture::cnn_lstm:
    case Architecture::cnn_lstm_attn:
      break;
  }
  const Sequence runs_of_steps{x.data, x.steps - shape_.taps + 1, shape_.taps * inputs, inputs};
  x = append_stage(body_, dense_stage(runs_of_steps, shape_.filters, true, weights));
  x = append_stage(body_, lstm_stage(x, shape_.units, 1, weights));
  return shape_.architecture == Architecture::cnn_lstm ? x : append_stage(body_, attention_mean_stage(x, weights));
}

}  // namespace pondwatch::nn
