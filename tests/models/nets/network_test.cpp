#include <gmock/gmock.h>

#include <algorithm>
#include <tuple>

#include "models/nn/losses.hpp"
#include "models/nn/predictor.hpp"
#include "tests/models/nets/kernel_fixture.hpp"

namespace pondwatch::nn {
namespace {

std::vector<float> copy_of(std::span<const float> values) { return {values.begin(), values.end()}; }

std::vector<float> training_path_outputs(const Network& network, const std::vector<float>& input) {
  std::vector<float> outputs;
  std::ignore =
      network.loss({1, [&](std::size_t, std::span<float> to) { std::copy(input.begin(), input.end(), to.begin()); },
                    [&](std::size_t, std::span<const float> output, std::span<float>) {
                      outputs = copy_of(output);
                      return 0.0F;
                    }});
  return outputs;
}

TEST(Predictor, AgreesWithTheTrainingPathOnRandomShapes) {
  SeededRandom random(11);
  const auto up_to = [&](int most) { return 1 + static_cast<int>(random.below(most)); };
  for (int round = 0; round < 100; ++round) {
    const int steps = up_to(12);
    const NetworkShape shape{
        all_architectures[round % 5], up_to(9), steps, up_to(4) - 1, up_to(34), up_to(steps), up_to(18),
        round % 2 * up_to(20),        up_to(11)};
    const auto network = Network::create(shape, round).value();
    Predictor predictor(network);
    with_each_kernel([&] {
      const auto input = random_floats(shape.input_size(), random);
      EXPECT_THAT(copy_of(predictor.run(input)),
                  testing::Pointwise(testing::FloatNear(1e-5F), training_path_outputs(network, input)))
          << "round " << round;
    });
  }
}

TEST(Predictor, ABadInputDoesNotSpoilTheNextCall) {
  for (const auto architecture : all_architectures) {
    Predictor predictor(Network::create({.architecture = architecture, .units = 5, .filters = 3}, 1).value());
    const std::vector<float> good(20, 0.5F);
    const float before = predictor.run(good)[0];
    std::ignore = predictor.run(std::vector<float>(20, NAN));
    EXPECT_EQ(predictor.run(good)[0], before) << name(architecture);
  }
}

TEST(Kernels, GatesAreCloseToTheExactFunctions) {
  with_each_kernel([] {
    for (int tenths = -300; tenths <= 300; ++tenths) {
      const float x = static_cast<float>(tenths) / 10;
      std::vector<float> gates(32, x);
      std::vector<float> cell(8);
      std::vector<float> hidden(8);
      kernels().lstm_cell(8, gates.data(), cell.data(), cell.data(), hidden.data());
      ASSERT_NEAR(gates[0], sigmoid(x), 5e-6);
      ASSERT_NEAR(gates[16], std::tanh(x), 5e-6);
    }
  });
}

TEST(Network, RefusesImpossibleShapes) {
  EXPECT_THAT(Network::create({.steps = 2, .taps = 3}, 1).error().message, testing::HasSubstr("3 taps"));
  EXPECT_THAT(Network::create({.units = 0}, 1).error().message, testing::HasSubstr("units must be from 1"));
  EXPECT_FALSE(Network::create({.architecture = Architecture::flat, .inputs = 256, .steps = 256, .hidden = 1024}, 1));
}

TEST(Network, ComesBackExactlyAndNamesAWrongShape) {
  const auto network = Network::create({.inputs = 3, .outputs = 4}, 9).value();
  ModelPayload payload;
  network.write(payload);
  EXPECT_EQ(Network::read(payload)->shape(), network.shape());
  EXPECT_EQ(copy_of(Network::read(payload)->weights()), copy_of(network.weights()));
  payload.set_number("network.outputs", 5);
  EXPECT_THAT(Network::read(payload).error().message, testing::HasSubstr("should hold 2760 numbers, but holds 2727"));
}

TEST(Network, CanStartAtGivenOutputs) {
  auto network = Network::create({.hidden = 4, .outputs = 2}, 9).value();
  network.start_outputs_at(std::vector<float>{0.5F, -2});
  EXPECT_THAT(copy_of(Predictor(network).run(std::vector<float>(20, 1))), testing::ElementsAre(0.5F, -2));
}

// The target is the window's first value less its last, times `sign`.
class TrainingLoop : public testing::Test {
 protected:
  [[nodiscard]] Examples examples(std::size_t first, std::size_t size, float sign = 1) const {
    return {
        size,
        [=, this](std::size_t index, std::span<float> input) { std::copy_n(&series[first + index], 5, input.begin()); },
        [=, this](std::size_t index, std::span<const float> output, std::span<float> gradient) {
          return squared_loss(output[0], sign * (series[first + index] - series[first + index + 4]), gradient[0]);
        }};
  }

  static Network fresh(Architecture architecture = Architecture::cov_bilstm) {
    return Network::create({.architecture = architecture, .steps = 5, .units = 8, .taps = 2, .filters = 8}, 1).value();
  }

  SeededRandom random{2};
  std::vector<float> series = random_floats(400, random);
  TrainingOptions options{.epochs = 30, .batch_size = 16, .learning_rate = 0.02F};
};

TEST_F(TrainingLoop, EveryArchitectureLearns) {
  for (const auto architecture : all_architectures) {
    auto network = fresh(architecture);
    const double before = network.loss(examples(300, 90));
    ASSERT_TRUE(network.train(examples(0, 290), {}, options));
    EXPECT_LT(network.loss(examples(300, 90)), before / 10) << name(architecture);
  }
}

TEST_F(TrainingLoop, TheSeedDecidesTheWeights) {
  const auto weights_from = [&](std::uint64_t seed) {
    auto network = fresh();
    EXPECT_TRUE(network.train(examples(0, 100), {}, {.epochs = 3, .examples_per_epoch = 70, .seed = seed}));
    return copy_of(network.weights());
  };
  EXPECT_EQ(weights_from(4), weights_from(4));
  EXPECT_NE(weights_from(4), weights_from(5));
}

TEST_F(TrainingLoop, KeepsTheBestEpoch) {
  auto network = fresh();
  std::vector<double> losses;
  options.progress = [&](const Progress& progress) {
    losses.push_back(progress.validation_loss.value());
    EXPECT_EQ(progress.step, std::ssize(losses));
  };
  const auto contrary = examples(300, 90, -1);
  ASSERT_TRUE(network.train(examples(0, 290), contrary, options));
  EXPECT_LT(std::ranges::min(losses), losses.back());
  EXPECT_DOUBLE_EQ(network.loss(contrary), std::ranges::min(losses));
}

TEST_F(TrainingLoop, FailureLeavesTheWeightsAlone) {
  auto network = fresh();
  EXPECT_TRUE(network.train({}, {}, options).error().bad_input);
  EXPECT_THAT(network.train(examples(0, 50, NAN), {}, options).error().message, testing::HasSubstr("broke down"));
  EXPECT_EQ(copy_of(network.weights()), copy_of(fresh().weights()));
}

}  // namespace
}  // namespace pondwatch::nn
