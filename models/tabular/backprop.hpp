#pragma once

#include <functional>
#include <span>
#include <vector>

#include "proto/base/random.hpp"

namespace pondwatch::tabular {

// The defaults are the plain delta rule on the squared error.
struct DeltaRule {
  double rate = 0.5;
  int epochs = 500;
  double goal = 1e-4;        // Stops once an epoch's mean squared error is under this.
  double largest_error = 1;  // A larger one pulls no harder, so that outliers do not steer (Huber's loss).
  double decay = 0;          // Pulls each weight towards 0, by this share of it over an epoch at rate 1.
  bool anneal = false;       // Lowers the rate evenly to 0.
};

// One hidden layer of sigmoid units and one sigmoid output.
struct BackpropNetwork {
  std::size_t inputs = 0;
  std::size_t hidden = 0;
  // Each hidden unit's input weights and bias, then the output's weights and bias.
  std::vector<double> weights;

  static std::size_t weight_count(std::size_t inputs, std::size_t hidden) { return hidden * (inputs + 2) + 1; }
  static BackpropNetwork random(std::size_t inputs, std::size_t hidden, SeededRandom& random);

  [[nodiscard]] double output(std::span<const double> input) const;
  // Also fills `slopes` with the output's derivative by each weight.
  double output(std::span<const double> input, std::span<double> slopes) const;

  // One step per example, in a new order each epoch. Targets lie between 0 and 1. Returns the epochs it took.
  int train(const std::vector<std::vector<double>>& examples, std::span<const double> targets, const DeltaRule& rule,
            SeededRandom& random);
};

struct SizeTrial {
  int size = 0;
  double error = 0;
};

// Tries both ends and the middle, keeps the half on the side of the better end, and repeats until no size is left
// between. Returns each size tried, in that order.
std::vector<SizeTrial> bisect_size(int low, int high, const std::function<double(int)>& error_of);

}  // namespace pondwatch::tabular
