#include "models/nn/network.hpp"

#include <algorithm>
#include <array>
#include <cassert>

#include "models/nn/attention.hpp"
#include "models/nn/dense.hpp"
#include "models/nn/graph.hpp"
#include "models/nn/lstm.hpp"
#include "models/nn/pooling.hpp"
#include "proto/base/strings.hpp"

namespace pondwatch::nn {
namespace {

constexpr std::array<std::string_view, 5> architecture_names{"flat", "lstm", "cov-bilstm", "cnn-lstm", "cnn-lstm-attn"};
constexpr Index network_weight_limit = 1'000'000;

struct ShapeField {
  const char* key;
  int NetworkShape::*member;
  int low, high;
};

constexpr std::array<ShapeField, 8> shape_fields{{{"inputs", &NetworkShape::inputs, 1, 256},
                                                  {"steps", &NetworkShape::steps, 1, 256},
                                                  {"extras", &NetworkShape::extras, 0, 1024},
                                                  {"units", &NetworkShape::units, 1, 128},
                                                  {"taps", &NetworkShape::taps, 1, 256},
                                                  {"filters", &NetworkShape::filters, 1, 128},
                                                  {"hidden", &NetworkShape::hidden, 0, 1024},
                                                  {"outputs", &NetworkShape::outputs, 1, 1024}}};

void add_cnn_lstm(Graph& graph, const NetworkShape& shape) {
  const Index steps = shape.steps - shape.taps + 1;
  const Index units = shape.units;
  graph.add(Dense::convolution(shape.steps, shape.inputs, shape.taps, shape.filters));
  graph.add(Relu(steps * shape.filters));
  graph.add(Lstm(steps, shape.filters, units, 1));
  const bool attends = shape.architecture == Architecture::cnn_lstm_attn;
  if (attends) {
    graph.add(Dense(units, 3 * units, steps, units));
    graph.add(Attention(steps, units));
  }
  graph.add(MeanOverTime(steps, units, attends ? steps : 1));
}

// The order of the layers is the order of the weights in a model file; predictor.cpp follows it.
Graph build_graph(const NetworkShape& shape) {
  Graph graph(static_cast<Index>(shape.input_size()));
  switch (shape.architecture) {
    case Architecture::flat:
      break;
    case Architecture::lstm:
      graph.add(Lstm(shape.steps, shape.inputs, shape.units, 1));
      graph.add(MeanOverTime(shape.steps, shape.units, 1));
      break;
    case Architecture::cov_bilstm:
      graph.add(Lstm(shape.steps, shape.inputs, shape.units, 2));
      graph.add(ConvolutionMax(shape.steps, Index{2} * shape.units, shape.taps));
      break;
    case Architecture::cnn_lstm:
    case Architecture::cnn_lstm_attn:
      add_cnn_lstm(graph, shape);
      break;
  }
  if (shape.hidden > 0) {
    graph.add(Dense(graph.output_rows(), shape.hidden));
    graph.add(Relu(shape.hidden));
  }
  graph.add(Dense(graph.output_rows(), shape.outputs));
  return graph;
}

Result<Graph> checked_graph(const NetworkShape& shape) {
  for (const auto& [key, member, low, high] : shape_fields) {
    if (shape.*member < low || shape.*member > high) {
      return bad_input("a network's {} must be from {} to {}, not {}", key, low, high, shape.*member);
    }
  }
  const bool convolves = shape.architecture != Architecture::flat && shape.architecture != Architecture::lstm;
  if (convolves && shape.taps > shape.steps) {
    return bad_input("a convolution of {} taps does not fit in {} steps", shape.taps, shape.steps);
  }
  Graph graph = build_graph(shape);
  if (graph.weight_count() > network_weight_limit) {
    return bad_input("a network may have {} weights, and this one has {}", network_weight_limit, graph.weight_count());
  }
  return graph;
}

}  // namespace

std::string_view name(Architecture architecture) {
  return architecture_names.at(static_cast<std::size_t>(architecture));
}

std::optional<Architecture> parse_architecture(std::string_view text) {
  return parse_enum<Architecture>(architecture_names, text);
}

Result<Network> Network::create(const NetworkShape& shape, std::uint64_t seed) {
  const Graph graph = PONDWATCH_TRY(checked_graph(shape));
  Network network;
  network.shape_ = shape;
  network.weights_.resize(graph.weight_count());
  SeededRandom random(seed);
  graph.initialise(network.weights_, random);
  return network;
}

Result<Network> Network::read(const ModelPayload& payload, const std::string& prefix) {
  const auto text = PONDWATCH_TRY(payload.text(prefix + ".architecture"));
  const auto architecture = parse_architecture(text);
  if (!architecture) return bad_input("the model's architecture '{}' is unknown to this pondwatch", printable(text));
  Network network;
  network.shape_.architecture = *architecture;
  for (const auto& field : shape_fields) {
    network.shape_.*field.member = PONDWATCH_TRY(payload.integer(prefix + "." + field.key, field.low, field.high));
  }
  const Graph graph = PONDWATCH_TRY(checked_graph(network.shape_));
  network.weights_ = PONDWATCH_TRY(payload.floats(prefix + ".weights", graph.weight_count()));
  return network;
}

void Network::write(ModelPayload& payload, const std::string& prefix) const {
  payload.texts[prefix + ".architecture"] = name(shape_.architecture);
  for (const auto& field : shape_fields) payload.set_number(prefix + "." + field.key, shape_.*field.member);
  payload.set_floats(prefix + ".weights", weights_);
}

void Network::start_outputs_at(std::span<const float> biases) {
  assert(std::ssize(biases) == shape_.outputs);
  const auto last_layer = weights().last(build_graph(shape_).last_layer().weight_count());
  std::fill(last_layer.begin(), last_layer.end(), 0.0F);
  std::copy(biases.begin(), biases.end(), last_layer.last(biases.size()).begin());
}

Result<> Network::train(const Examples& training, const Examples& validation, const TrainingOptions& options) {
  Graph graph = build_graph(shape_);
  return fit(graph, weights_, training, validation, options);
}

double Network::loss(const Examples& examples, std::span<float> gradient) const {
  Graph graph = build_graph(shape_);
  return mean_loss(graph, weights_, examples, gradient);
}

}  // namespace pondwatch::nn
