#include "models/nn/predictor.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

#include "models/nn/aligned.hpp"
#include "models/nn/losses.hpp"

namespace pondwatch::nn {
namespace {

using Floats = AlignedVector<float>;

// A stage's weights come off the front of `weights`, laid out as the layer of the same name has them.
const float* take_weights(std::span<const float>& weights, Index count) {
  const float* taken = weights.data();
  weights = weights.subspan(count);
  return taken;
}

// From [groups * size][columns] with the given stride to [columns][groups][padded size].
Floats pack_weights(const float* matrix, Index stride, Index columns, Index size, Index groups = 1) {
  Floats packed(columns * groups * padded(size));
  for (Index row = 0; row < groups * size; ++row) {
    for (Index column = 0; column < columns; ++column) {
      packed[(column * groups + row / size) * padded(size) + row % size] = matrix[row * stride + column];
    }
  }
  return packed;
}

class PackedDense {
 public:
  PackedDense(const float* matrix, const float* bias, Index inputs, Index outputs)
      : inputs_(inputs),
        matrix_(pack_weights(matrix, inputs, inputs, outputs)),
        bias_(pack_weights(bias, 1, 1, outputs)) {}

  void apply(const Kernels& kernel, const float* x, float* y) const {
    kernel.affine(matrix_.data(), inputs_, std::ssize(bias_), x, bias_.data(), y);
  }

 private:
  Index inputs_;
  Floats matrix_, bias_;
};

class DenseStage final : public Stage {
 public:
  DenseStage(const Sequence& x, Index outputs, bool relu, const float* weights)
      : x_(x),
        outputs_(outputs),
        relu_(relu),
        dense_(weights, weights + outputs * x.width, x.width, outputs),
        y_(x.steps * padded(outputs)) {}

  [[nodiscard]] Sequence output() const override { return {y_.data(), x_.steps, outputs_, padded(outputs_)}; }

  void run(const Kernels& kernel) override {
    for (Index time = 0; time < x_.steps; ++time) dense_.apply(kernel, x_.step(time), &y_[time * padded(outputs_)]);
    if (!relu_) return;
    for (float& value : y_) value = std::max(value, 0.0F);
  }

 private:
  Sequence x_;
  Index outputs_;
  bool relu_;
  PackedDense dense_;
  Floats y_;
};

// With two directions, each one's state is padded within a step; only ConvolutionMaxStage reads that.
class LstmStage final : public Stage {
 public:
  LstmStage(const Sequence& x, Index units, Index directions, std::span<const float>& weights)
      : x_(x), units_(units), stride_(directions * padded(units)), y_(x.steps * stride_) {
    const Index joined = x.width + units + 1;
    for (Index direction = 0; direction < directions; ++direction) {
      const float* matrix = take_weights(weights, 4 * units * joined);
      directions_.push_back(
          {pack_weights(matrix, joined, x.width, units, 4), pack_weights(matrix + x.width, joined, units, units, 4),
           pack_weights(matrix + joined - 1, joined, 1, units, 4), Floats(4 * padded(units)), Floats(padded(units))});
    }
  }

  [[nodiscard]] Sequence output() const override { return {y_.data(), x_.steps, units_, stride_}; }

  // A step waits for the one before, so the directions take turns: one computes while the other waits.
  void run(const Kernels& kernel) override {
    const Index size = padded(units_);
    for (auto& direction : directions_) std::fill(direction.cell.begin(), direction.cell.end(), 0.0F);
    for (Index step = 0; step < x_.steps; ++step) {
      for (Index d = 0; d < std::ssize(directions_); ++d) {
        Direction& direction = directions_[d];
        float* gates = direction.gates.data();
        kernel.affine(direction.from_input.data(), x_.width, 4 * size, x_.step(time_of(step, d)), direction.bias.data(),
                      gates);
        if (step > 0) kernel.affine(direction.from_hidden.data(), units_, 4 * size, state(step - 1, d), gates, gates);
      }
      for (Index d = 0; d < std::ssize(directions_); ++d) {
        Direction& direction = directions_[d];
        kernel.lstm_cell(size, direction.gates.data(), direction.cell.data(), direction.cell.data(), state(step, d));
      }
    }
  }

 private:
  struct Direction {
    Floats from_input, from_hidden, bias, gates, cell;
  };

  [[nodiscard]] Index time_of(Index step, Index direction) const { return direction == 0 ? step : x_.steps - 1 - step; }
  float* state(Index step, Index direction) {
    return &y_[time_of(step, direction) * stride_ + direction * padded(units_)];
  }

  Sequence x_;
  Index units_, stride_;
  std::vector<Direction> directions_;
  Floats y_;
};

class ConvolutionMaxStage final : public Stage {
 public:
  ConvolutionMaxStage(const Sequence& x, Index units, Index taps, const float* weights)
      : x_(x),
        units_(units),
        taps_(weights, weights + taps),
        bias_(weights + taps, weights + taps + 2 * units),
        peaks_(x.stride),
        y_(2 * units) {}

  [[nodiscard]] Sequence output() const override { return {y_.data(), 1, 2 * units_, 0}; }

  void run(const Kernels& kernel) override {
    kernel.convolve_max(x_.data, x_.steps, x_.stride, taps_, peaks_.data());
    for (Index unit = 0; unit < units_; ++unit) {
      y_[unit] = peaks_[unit] + bias_[unit];
      y_[units_ + unit] = peaks_[padded(units_) + unit] + bias_[units_ + unit];
    }
  }

 private:
  Sequence x_;
  Index units_;
  Floats taps_, bias_, peaks_, y_;
};

// Projection to queries, keys and values, attention, and the mean over time.
// The mean over time of softmax(QK')V is (the softmax's mean row) V. That row sums to 1, so the states can be
// mixed first and projected to a value once.
class AttentionMeanStage final : public Stage {
 public:
  AttentionMeanStage(const Sequence& x, const float* weights)
      : x_(x),
        query_(projection(weights, 0)),
        key_(projection(weights, 1)),
        value_(projection(weights, 2)),
        zeros_(padded(std::max(x.steps, x.width))),
        keys_(x.width * padded(x.steps)),
        scores_(padded(x.steps)),
        shares_(x.steps),
        scratch_(padded(x.width)),
        y_(padded(x.width)) {}

  [[nodiscard]] Sequence output() const override { return {y_.data(), 1, x_.width, 0}; }

  void run(const Kernels& kernel) override {
    const Index steps = x_.steps;
    const float scale = 1 / std::sqrt(static_cast<float>(x_.width));
    for (Index time = 0; time < steps; ++time) {
      key_.apply(kernel, x_.step(time), scratch_.data());
      for (Index row = 0; row < x_.width; ++row) keys_[row * padded(steps) + time] = scale * scratch_[row];
    }
    std::fill(shares_.begin(), shares_.end(), 0.0F);
    const auto scores = std::span(scores_).first(steps);
    for (Index time = 0; time < steps; ++time) {
      query_.apply(kernel, x_.step(time), scratch_.data());
      kernel.affine(keys_.data(), x_.width, padded(steps), scratch_.data(), zeros_.data(), scores.data());
      softmax(scores, scores);
      for (Index other = 0; other < steps; ++other) shares_[other] += scores[other] / static_cast<float>(steps);
    }
    kernel.affine(x_.data, steps, x_.stride, shares_.data(), zeros_.data(), scratch_.data());
    value_.apply(kernel, scratch_.data(), y_.data());
  }

 private:
  [[nodiscard]] PackedDense projection(const float* weights, Index part) const {
    const Index width = x_.width;
    return {weights + part * width * width, weights + (3 * width + part) * width, width, width};
  }

  Sequence x_;
  PackedDense query_, key_, value_;
  Floats zeros_, keys_, scores_, shares_, scratch_, y_;
};

template <class Kind, class... Arguments>
Sequence append_stage(std::vector<std::unique_ptr<Stage>>& stages, Arguments&&... arguments) {
  return stages.emplace_back(std::make_unique<Kind>(std::forward<Arguments>(arguments)...))->output();
}

Sequence append_dense(std::vector<std::unique_ptr<Stage>>& stages, const Sequence& x, Index outputs, bool relu,
                      std::span<const float>& weights) {
  return append_stage<DenseStage>(stages, x, outputs, relu, take_weights(weights, (x.width + 1) * outputs));
}

}  // namespace

Predictor::Predictor(const Network& network)
    : shape_(network.shape()), window_(static_cast<std::size_t>(shape_.steps) * shape_.inputs) {
  auto weights = network.weights();
  features_ = add_body(weights);
  head_input_.resize(features_.width + shape_.extras);
  output_ = {head_input_.data(), 1, std::ssize(head_input_), 0};
  if (shape_.hidden > 0) output_ = append_dense(head_, output_, shape_.hidden, true, weights);
  output_ = append_dense(head_, output_, shape_.outputs, false, weights);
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
      return append_stage<LstmStage>(body_, x, shape_.units, 1, weights);
    case Architecture::cov_bilstm:
      x = append_stage<LstmStage>(body_, x, shape_.units, 2, weights);
      return append_stage<ConvolutionMaxStage>(body_, x, shape_.units, shape_.taps,
                                               take_weights(weights, shape_.taps + Index{2} * shape_.units));
    case Architecture::cnn_lstm:
    case Architecture::cnn_lstm_attn:
      break;
  }
  const Sequence runs_of_steps{x.data, x.steps - shape_.taps + 1, shape_.taps * inputs, inputs};
  x = append_dense(body_, runs_of_steps, shape_.filters, true, weights);
  x = append_stage<LstmStage>(body_, x, shape_.units, 1, weights);
  if (shape_.architecture == Architecture::cnn_lstm) return x;
  return append_stage<AttentionMeanStage>(body_, x, take_weights(weights, 3 * x.width * (x.width + 1)));
}

}  // namespace pondwatch::nn
