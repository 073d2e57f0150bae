#include "models/nn/stages.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "models/nn/aligned.hpp"
#include "models/nn/losses.hpp"

namespace pondwatch::nn {
namespace {

using Floats = AlignedVector<float>;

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

}  // namespace

std::unique_ptr<Stage> dense_stage(const Sequence& x, Index outputs, bool relu, std::span<const float>& weights) {
  return std::make_unique<DenseStage>(x, outputs, relu, take_weights(weights, (x.width + 1) * outputs));
}

std::unique_ptr<Stage> lstm_stage(const Sequence& x, Index units, Index directions, std::span<const float>& weights) {
  return std::make_unique<LstmStage>(x, units, directions, weights);
}

std::unique_ptr<Stage> convolution_max_stage(const Sequence& x, Index units, Index taps,
                                             std::span<const float>& weights) {
  return std::make_unique<ConvolutionMaxStage>(x, units, taps, take_weights(weights, taps + 2 * units));
}

std::unique_ptr<Stage> attention_mean_stage(const Sequence& x, std::span<const float>& weights) {
  return std::make_unique<AttentionMeanStage>(x, take_weights(weights, 3 * x.width * (x.width + 1)));
}

}  // namespace pondwatch::nn
