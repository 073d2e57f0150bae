#include "models/nn/predictor.hpp"

#include <algorithm>
#include <cassert>
#include <utility>
#include <vector>

#include "models/nn/stages.hpp"

namespace pondwatch::nn {

class Predictor::Engine {
 public:
  explicit Engine(const Network& network)
      : shape_(network.shape()), window_(static_cast<std::size_t>(shape_.steps) * shape_.inputs) {
    auto weights = network.weights();
    features_ = add_body(weights);
    head_input_.resize(features_.width + shape_.extras);
    output_ = {head_input_.data(), 1, std::ssize(head_input_), 0};
    if (shape_.hidden > 0) output_ = add(head_, dense_stage(output_, shape_.hidden, true, weights));
    output_ = add(head_, dense_stage(output_, shape_.outputs, false, weights));
    assert(weights.empty());
  }

  [[nodiscard]] const NetworkShape& shape() const { return shape_; }

  std::span<const float> run(std::span<const float> input) {
    assert(input.size() == shape_.input_size());
    const Kernels& kernel = kernels();
    std::copy_n(input.begin(), window_.size(), window_.begin());
    for (const auto& stage : body_) stage->run(kernel);
    const auto extras = std::copy_n(features_.step(features_.steps - 1), features_.width, head_input_.begin());
    std::copy_n(input.last(shape_.extras).begin(), shape_.extras, extras);
    for (const auto& stage : head_) stage->run(kernel);
    return {output_.data, static_cast<std::size_t>(output_.width)};
  }

 private:
  using Stages = std::vector<std::unique_ptr<Stage>>;

  static Sequence add(Stages& stages, std::unique_ptr<Stage> stage) {
    return stages.emplace_back(std::move(stage))->output();
  }

  // Returns the sequence whose last step the head reads.
  Sequence add_body(std::span<const float>& weights) {
    const Index inputs = shape_.inputs;
    Sequence x{window_.data(), shape_.steps, inputs, inputs};
    switch (shape_.architecture) {
      case Architecture::flat:
        return {x.data, 1, std::ssize(window_), 0};
      case Architecture::lstm:
        return add(body_, lstm_stage(x, shape_.units, 1, weights));
      case Architecture::cov_bilstm:
        x = add(body_, lstm_stage(x, shape_.units, 2, weights));
        return add(body_, convolution_max_stage(x, shape_.units, shape_.taps, weights));
      case Architecture::cnn_lstm:
      case Architecture::cnn_lstm_attn:
        break;
    }
    const Sequence runs_of_steps{x.data, x.steps - shape_.taps + 1, shape_.taps * inputs, inputs};
    x = add(body_, dense_stage(runs_of_steps, shape_.filters, true, weights));
    x = add(body_, lstm_stage(x, shape_.units, 1, weights));
    return shape_.architecture == Architecture::cnn_lstm ? x : add(body_, attention_mean_stage(x, weights));
  }

  NetworkShape shape_;
  std::vector<float> window_;
  Stages body_;
  Sequence features_;
  std::vector<float> head_input_;
  Stages head_;
  Sequence output_;
};

Predictor::Predictor(const Network& network) : engine_(std::make_unique<Engine>(network)) {}
Predictor::Predictor(Predictor&&) noexcept = default;
Predictor& Predictor::operator=(Predictor&&) noexcept = default;
Predictor::~Predictor() = default;

const NetworkShape& Predictor::shape() const { return engine_->shape(); }

std::span<const float> Predictor::run(std::span<const float> input) const { return engine_->run(input); }

}  // namespace pondwatch::nn
