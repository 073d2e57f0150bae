#include <gmock/gmock.h>

#include "models/nn/losses.hpp"
#include "models/nn/predictor.hpp"
#include "tests/golden/arrays.hpp"
#include "tests/models/nets/kernel_fixture.hpp"

namespace pondwatch::nn {
namespace {

// The files come from tests/golden/make_references.py.
class PyTorchReference : public testing::TestWithParam<const char*> {
 protected:
  [[nodiscard]] std::vector<float> array(const std::string& key) const {
    return {file.arrays.at(key).begin(), file.arrays.at(key).end()};
  }

  [[nodiscard]] Examples examples() const {
    return {targets.size(),
            [this](std::size_t index, std::span<float> input) {
              std::copy_n(&inputs[index * input.size()], input.size(), input.begin());
            },
            [this](std::size_t index, std::span<const float> output, std::span<float> gradient) {
              if (output.size() == 1) return squared_loss(output[0], targets[index], gradient[0]);
              return cross_entropy(output, static_cast<int>(targets[index]), gradient) +
                     expected_cost(output, std::span(costs).subspan(4 * index, 4), gradient, 0.5F);
            }};
  }

  ModelPayload file = read_arrays(fmt::format("tests/golden/{}.txt", GetParam()));
  Network network = Network::read(file).value();
  std::vector<float> inputs = array("inputs");
  std::vector<float> targets = array("targets");
  std::vector<float> costs = array("costs");
};

TEST_P(PyTorchReference, OutputsMatch) {
  with_each_kernel([this] {
    Predictor predictor(network);
    const std::size_t size = network.shape().input_size();
    std::vector<float> outputs;
    for (std::size_t index = 0; index < targets.size(); ++index) {
      for (const float value : predictor.run(std::span(inputs).subspan(index * size, size))) outputs.push_back(value);
    }
    EXPECT_THAT(outputs, testing::Pointwise(testing::FloatNear(1e-4F), array("outputs")));
  });
}

TEST_P(PyTorchReference, LossAndGradientsMatch) {
  with_each_kernel([this] {
    std::vector<float> gradient(network.weights().size());
    EXPECT_NEAR(network.loss(examples(), gradient), array("loss")[0], 1e-4);
    EXPECT_THAT(gradient, testing::Pointwise(testing::FloatNear(1e-4F), array("gradient")));
  });
}

TEST_P(PyTorchReference, ClippedAdamStepsMatch) {
  const TrainingOptions options{
      .epochs = 5, .learning_rate = 0.01F, .final_rate_share = 1, .weight_decay = 0.1F, .clip_norm = 0.5F};
  ASSERT_TRUE(network.train(examples(), {}, options));
  EXPECT_NEAR(network.loss(examples()), array("loss_after_5_steps")[0], 1e-4);
}

INSTANTIATE_TEST_SUITE_P(Networks, PyTorchReference,
                         testing::Values("cov_bilstm", "cov_bilstm_extras", "cnn_lstm_attn"));

}  // namespace
}  // namespace pondwatch::nn
