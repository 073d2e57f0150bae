#pragma once

#include <memory>
#include <span>

#include "models/nn/network.hpp"

namespace pondwatch::nn {

// Runs a network on one input at a time without allocating, on its own copy of the weights.
// Safe to call from one thread at a time.
class Predictor {
 public:
  explicit Predictor(const Network& network);
  Predictor(Predictor&&) noexcept;
  Predictor& operator=(Predictor&&) noexcept;
  ~Predictor();

  [[nodiscard]] const NetworkShape& shape() const;
  // `input` holds shape().input_size() values. The shape().outputs results last until the next call.
  [[nodiscard]] std::span<const float> run(std::span<const float> input) const;

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace pondwatch::nn
