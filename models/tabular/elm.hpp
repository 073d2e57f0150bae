#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace pondwatch::tabular {

// Inputs are asked for a block at a time, so that a long table is never held in its encoded form.
struct ElmExamples {
  std::function<void(std::size_t example, std::span<float> input)> fill;
  std::vector<double> targets;
  std::vector<double> weights;  // How many rows each example stands for.
};

// An extreme learning machine: sigmoid units with fixed random weights, and one linear output.
struct Elm {
  std::size_t inputs = 0;
  std::vector<float> hidden_weights;  // Each unit's input weights, then its bias.
  std::vector<double> output_weights;

  // Hidden weights are uniform within plus and minus `spread`, in thousandths so that the model file stays small.
  static Elm random(std::size_t inputs, std::size_t hidden, double spread, std::uint64_t seed);

  [[nodiscard]] std::size_t hidden() const { return hidden_weights.size() / (inputs + 1); }
  [[nodiscard]] double output(std::span<const float> input) const;

  // Least-squares output weights for each ridge term, sharing the costly part. Ridge 0 gives the pseudo-inverse's.
  [[nodiscard]] std::vector<std::vector<double>> solve(const ElmExamples& examples,
                                                       std::span<const double> ridges) const;
};

}  // namespace pondwatch::tabular
