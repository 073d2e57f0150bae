#include <gmock/gmock.h>

#include <functional>

#include "models/nn/attention.hpp"
#include "models/nn/dense.hpp"
#include "models/nn/losses.hpp"
#include "models/nn/lstm.hpp"
#include "models/nn/network.hpp"
#include "models/nn/pooling.hpp"
#include "models/nn/training.hpp"
#include "tests/models/nets/kernel_fixture.hpp"

namespace pondwatch::nn {
namespace {

// Where a ReLU or a maximum switches within the step, the derivative lies between the two one-sided slopes.
void expect_slopes(std::span<float> values, std::span<const float> derivatives, const std::function<double()>& loss,
                   double tolerance) {
  constexpr float step = 1.0F / 512;
  const double here = loss();
  int kinks = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const float value = values[i];
    values[i] = value + step;
    const double rising = (loss() - here) / step;
    values[i] = value - step;
    const double falling = (here - loss()) / step;
    values[i] = value;
    const double miss = std::abs(derivatives[i] - (rising + falling) / 2);
    kinks += miss > tolerance ? 1 : 0;
    ASSERT_LE(miss, tolerance + std::abs(rising - falling)) << "element " << i << " has " << derivatives[i];
  }
  EXPECT_LE(kinks, std::ssize(values) / 10);
}

Tile random_tile(Index rows, SeededRandom& random) {
  Tile tile(rows);
  const auto values = random_floats(rows * tile_lanes, random);
  std::copy(values.begin(), values.end(), floats(tile));
  return tile;
}

void expect_layer_gradients(Layer&& layer) {
  with_each_kernel([&] {
    SeededRandom random(7);
    auto weights = random_floats(layer.weight_count(), random);
    Tile x = random_tile(layer.input_rows(), random);
    const Tile dy = random_tile(layer.output_rows(), random);
    Tile y(layer.output_rows());
    const auto loss = [&] {
      layer.forward(weights.data(), x, y);
      const float* values = floats(y);
      const float* factors = const_floats(dy);
      double total = 0;
      for (Index i = 0; i < layer.output_rows() * tile_lanes; ++i) total += double{values[i]} * factors[i];
      return total;
    };
    std::vector<float> gradient(weights.size());
    Tile dx(layer.input_rows(), Lanes::Zero());
    loss();
    layer.backward(weights.data(), x, dy, gradient.data(), dx);
    const std::size_t inputs = x.size() * tile_lanes;
    expect_slopes(weights, gradient, loss, 3e-3);
    expect_slopes({floats(x), inputs}, {floats(dx), inputs}, loss, 1e-3);
  });
}

TEST(FiniteDifferences, Dense) { expect_layer_gradients(Dense(7, 5)); }
TEST(FiniteDifferences, Convolution) { expect_layer_gradients(Dense::convolution(5, 2, 3, 6)); }
TEST(FiniteDifferences, Relu) { expect_layer_gradients(Relu(4)); }
TEST(FiniteDifferences, Lstm) { expect_layer_gradients(Lstm(4, 2, 3, 1)); }
TEST(FiniteDifferences, BidirectionalLstm) { expect_layer_gradients(Lstm(3, 2, 5, 2)); }
TEST(FiniteDifferences, ConvolutionMax) { expect_layer_gradients(ConvolutionMax(5, 3, 2)); }
TEST(FiniteDifferences, LastStep) { expect_layer_gradients(MeanOverTime(4, 3, 1)); }
TEST(FiniteDifferences, MeanOverTime) { expect_layer_gradients(MeanOverTime(4, 3, 4)); }
TEST(FiniteDifferences, Attention) { expect_layer_gradients(Attention(3, 3)); }

TEST(FiniteDifferences, WholeNetworksWithExtrasAndAHiddenLayer) {
  for (const auto architecture : all_architectures) {
    SCOPED_TRACE(name(architecture));
    auto network = Network::create({architecture, 2, 5, 2, 3, 2, 3, 4, 3}, 3).value();
    SeededRandom random(5);
    const auto weights = random_floats(network.weights().size(), random);
    std::copy(weights.begin(), weights.end(), network.weights().begin());
    const auto inputs = random_floats(40, random);
    const Examples examples{3,
                            [&](std::size_t index, std::span<float> input) {
                              std::copy_n(&inputs[9 * index], input.size(), input.begin());
                            },
                            [](std::size_t index, std::span<const float> output, std::span<float> gradient) {
                              return cross_entropy(output, static_cast<int>(index), gradient);
                            }};
    std::vector<float> gradient(weights.size());
    EXPECT_GT(network.loss(examples, gradient), 0);
    expect_slopes(
        network.weights(), gradient, [&] { return network.loss(examples); }, 3e-4);
  }
}

TEST(FiniteDifferences, Losses) {
  std::vector<float> outputs{0.3F, -1.2F, 2.0F, 0.7F, -0.4F, 1.5F, 0.2F};
  const std::vector<float> costs{0.9F, 0.4F, 1.0F};
  std::vector<float> gradient;
  const auto loss = [&] {
    gradient.assign(outputs.size(), 0);
    const auto logits = std::span(outputs).first(3);
    return cross_entropy(logits, 1, gradient, 0.8F) + expected_cost(logits, costs, gradient, 0.5F) +
           logistic_loss(outputs[3], 0.25F, gradient[3], 2) + pinball_loss(outputs[4], 0, 0.9F, gradient[4]) +
           pinball_loss(outputs[5], 0, 0.9F, gradient[5]) + squared_loss(outputs[6], 1, gradient[6], 0.5F);
  };
  loss();
  expect_slopes(outputs, std::vector(gradient), loss, 1e-3);
}

TEST(Losses, AMaskedHeadIgnoresItsLabel) {
  const std::vector<float> logits{1, 2};
  std::vector<float> gradient(2);
  EXPECT_EQ(cross_entropy(logits, -1, gradient, 0) + logistic_loss(1, NAN, gradient[0], 0) +
                pinball_loss(1, NAN, 0.5F, gradient[1], 0) + squared_loss(1, NAN, gradient[1], 0),
            0);
  EXPECT_THAT(gradient, testing::Each(0));
}

TEST(Losses, StayFiniteForHugeLogits) {
  std::vector<float> gradient(2);
  EXPECT_FLOAT_EQ(cross_entropy(std::vector<float>{1000, -1000}, 1, gradient), 2000);
  EXPECT_THAT(gradient, testing::ElementsAre(1, -1));
  EXPECT_FLOAT_EQ(logistic_loss(-1000, 1, gradient[0]), 1000);
}

TEST(Losses, CommonTransitionsCostLeast) {
  TransitionCounts counts(3);
  for (const int to : {0, 0, 0, 1}) counts.add(0, to);
  EXPECT_THAT(counts.costs(0), testing::Pointwise(testing::FloatEq(), {std::exp(-0.75F), std::exp(-0.25F), 1.0F}));
  EXPECT_THAT(counts.costs(2), testing::Each(1));
}

TEST(Clipping, ShortensOnlyLongGradients) {
  std::vector<float> gradient{3, 4};
  clip_gradient(gradient, 10);
  EXPECT_THAT(gradient, testing::ElementsAre(3, 4));
  clip_gradient(gradient, 1);
  EXPECT_THAT(gradient, testing::Pointwise(testing::FloatNear(1e-6F), {0.6F, 0.8F}));
}

}  // namespace
}  // namespace pondwatch::nn
