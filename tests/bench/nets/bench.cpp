// pondwatch's side of compare.py. Usage: nets_bench infer|train FILE widest|portable. Prints one JSON object.
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <exception>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "models/nn/kernels.hpp"
#include "models/nn/losses.hpp"
#include "models/nn/predictor.hpp"
#include "tests/golden/arrays.hpp"

namespace pondwatch::nn {
namespace {

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

// Not getrusage(), whose figure starts from that of the parent.
double peak_megabytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  double kilobytes = 0;
  status >> kilobytes;
  return kilobytes / 1024;
}

std::vector<float> float_array(const ModelPayload& file, const std::string& key) {
  return {file.arrays.at(key).begin(), file.arrays.at(key).end()};
}

void time_inference(const ModelPayload& file) {
  Predictor predictor(Network::read(file).value());
  const auto inputs = float_array(file, "inputs");
  const std::size_t size = predictor.shape().input_size();
  std::vector<float> outputs;
  for (std::size_t first = 0; first < inputs.size(); first += size) {
    for (const float value : predictor.run(std::span(inputs).subspan(first, size))) outputs.push_back(value);
  }
  constexpr std::size_t calls = 10'000;
  float total = 0;
  const double start = thread_seconds();
  for (std::size_t call = 0; call < calls; ++call) {
    total += predictor.run(std::span(inputs).subspan(call * size % inputs.size(), size))[0];
  }
  const double microseconds = (thread_seconds() - start) / calls * 1e6;
  fmt::print("{{\"us\":{},\"kernel\":\"{}\",\"outputs\":{},\"total\":{}}}\n", microseconds, kernels().name, outputs,
             total);
}

// The examples repeat a small pool. The outputs are four levels and a warning.
void time_training(const ModelPayload& file) {
  auto network = Network::read(file).value();
  const auto inputs = float_array(file, "inputs");
  const auto labels = float_array(file, "labels");
  const auto costs = float_array(file, "costs");
  const auto fetch = [&](std::size_t index, std::span<float> input) {
    std::copy_n(&inputs[index % labels.size() * input.size()], input.size(), input.begin());
  };
  const auto loss = [&](std::size_t index, std::span<const float> output, std::span<float> gradient) {
    index %= labels.size();
    const auto label = static_cast<int>(labels[index]);
    return cross_entropy(output.first(4), label, gradient) +
           expected_cost(output.first(4), std::span(costs).subspan(4 * index, 4), gradient, 0.5F) +
           logistic_loss(output[4], label == 3 ? 1 : 0, gradient[4]);
  };
  const Examples examples{static_cast<std::size_t>(file.number("examples").value()), fetch, loss};
  double mean_loss = 0;
  const TrainingOptions options{.epochs = 1,
                                .batch_size = file.integer("batch_size", 1, 4096).value(),
                                .final_rate_share = 1,
                                .progress = [&](const Progress& progress) { mean_loss = progress.loss.value(); }};
  const double start = thread_seconds();
  if (const auto done = network.train(examples, {}, options); !done) throw std::runtime_error(done.error().message);
  fmt::print("{{\"seconds\":{},\"peak_mb\":{},\"loss\":{}}}\n", thread_seconds() - start, peak_megabytes(), mean_loss);
}

}  // namespace
}  // namespace pondwatch::nn

int main(int argc, char** argv) try {
  using namespace pondwatch;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.at(2) == "portable") nn::use_kernels(nn::supported_kernels().front());
  (arguments[0] == "train" ? nn::time_training : nn::time_inference)(read_arrays(arguments[1]));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "nets_bench: %s\nRun it through tests/bench/nets/run.\n", error.what());
  return 1;
}
