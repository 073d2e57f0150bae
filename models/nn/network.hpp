#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/common/payload.hpp"
#include "models/nn/training.hpp"
#include "proto/base/result.hpp"

namespace pondwatch::nn {

// How a window becomes the features that the head reads.
enum class Architecture : std::uint8_t {
  flat,           // The window as it is: a linear model, or with `hidden` a plain network.
  lstm,           // An LSTM's last state.
  cov_bilstm,     // BiLSTM, convolution over time with taps shared by all channels, maximum over time.
  cnn_lstm,       // Convolution with ReLU, then an LSTM's last state.
  cnn_lstm_attn,  // Convolution with ReLU, LSTM, self-attention, mean over time.
};

std::string_view name(Architecture architecture);
std::optional<Architecture> parse_architecture(std::string_view text);

// An input is `steps` rows of `inputs` values, oldest first, followed by `extras` values. Outputs are raw: logits
// or regression values, as the loss treats them.
struct NetworkShape {
  Architecture architecture = Architecture::cov_bilstm;
  int inputs = 1;
  int steps = 20;
  int extras = 0;    // Joined to the features before the head.
  int units = 16;    // Per direction. Multiples of 8 waste nothing.
  int taps = 3;      // Of either convolution; no padding, stride 1.
  int filters = 16;  // Of the convolution before the LSTM.
  int hidden = 0;    // ReLU units in the head. 0: the head is one dense layer.
  int outputs = 1;

  [[nodiscard]] std::size_t input_size() const { return static_cast<std::size_t>(steps) * inputs + extras; }
  bool operator==(const NetworkShape&) const = default;
};

// A shape and its weights; a plain value. Predictor runs it.
class Network {
 public:
  // With random weights. Fails if the shape is impossible or too large.
  static Result<Network> create(const NetworkShape& shape, std::uint64_t seed);
  // The keys start with `prefix`, so that a file can hold several networks.
  static Result<Network> read(const ModelPayload& payload, const std::string& prefix = "network");
  void write(ModelPayload& payload, const std::string& prefix = "network") const;

  [[nodiscard]] const NetworkShape& shape() const { return shape_; }
  [[nodiscard]] std::span<const float> weights() const { return weights_; }
  [[nodiscard]] std::span<float> weights() { return weights_; }
  // Makes every output start at its bias, whatever the input: a good start where that is the baseline to beat.
  void start_outputs_at(std::span<const float> biases);

  // Continues from the current weights; see fit(). `validation` may be empty.
  Result<> train(const Examples& training, const Examples& validation, const TrainingOptions& options);
  // See mean_loss() in training.hpp.
  [[nodiscard]] double loss(const Examples& examples, std::span<float> gradient = {}) const;

 private:
  Network() = default;

  NetworkShape shape_;
  std::vector<float> weights_;
};

}  // namespace pondwatch::nn
