#pragma once

#include <Eigen/Core>
#include <span>

#include "models/nn/aligned.hpp"
#include "models/nn/kernels.hpp"
#include "proto/base/random.hpp"

// This header and those that include it bring in Eigen: they are for models/nn and its tests.
namespace pondwatch::nn {

// One feature of each example in a tile. A sequence is its steps' rows one after another, oldest first.
using Lanes = Eigen::Array<float, tile_lanes, 1>;
using Tile = AlignedVector<Lanes>;
using Rows = std::span<Lanes>;
using ConstRows = std::span<const Lanes>;

inline float* floats(Rows rows, Index first = 0) { return reinterpret_cast<float*>(rows.data() + first); }
inline const float* const_floats(ConstRows rows, Index first = 0) {
  return reinterpret_cast<const float*>(rows.data() + first);
}

// Owns the buffers that it reuses from tile to tile, but not its weights: those of a whole network are one array.
class Layer {
 public:
  Layer(Index input_rows, Index output_rows, Index weight_count)
      : input_rows_(input_rows), output_rows_(output_rows), weight_count_(weight_count) {}
  virtual ~Layer() = default;

  [[nodiscard]] Index input_rows() const { return input_rows_; }
  [[nodiscard]] Index output_rows() const { return output_rows_; }
  [[nodiscard]] Index weight_count() const { return weight_count_; }

  virtual void initialise(std::span<float> /*weights*/, SeededRandom& /*random*/) const {}
  virtual void forward(const float* weights, ConstRows x, Rows y) = 0;
  // Once after each forward(). Adds to `gradient` and to `dx`. A layer with weights may be given an empty `dx`.
  virtual void backward(const float* weights, ConstRows x, ConstRows dy, float* gradient, Rows dx) = 0;

 private:
  Index input_rows_;
  Index output_rows_;
  Index weight_count_;
};

// Uniform within 1 / sqrt(fan_in) of zero.
void fill_uniform(std::span<float> weights, Index fan_in, SeededRandom& random);

}  // namespace pondwatch::nn
