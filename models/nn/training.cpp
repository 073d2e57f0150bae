#include "models/nn/training.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>
#include <vector>

#include "models/nn/graph.hpp"

namespace pondwatch::nn {
namespace {

// Moves examples through a graph a tile at a time, so that its buffers stay in the cache whatever the batch size.
class BatchRunner {
 public:
  BatchRunner(Graph& graph, const Examples& examples)
      : graph_(graph),
        examples_(examples),
        input_(graph.input_rows()),
        output_(graph.output_rows()),
        d_output_(graph.output_rows()) {}

  // The batch's mean loss. Unless `gradient` is empty, overwrites it with the derivative.
  double run(std::span<const float> weights, std::span<const std::size_t> batch, std::span<float> gradient) {
    std::fill(gradient.begin(), gradient.end(), 0.0F);
    const float share = 1 / static_cast<float>(batch.size());
    double total = 0;
    for (std::size_t first = 0; first < batch.size(); first += tile_lanes) {
      const auto tile = batch.subspan(first, std::min<std::size_t>(tile_lanes, batch.size() - first));
      fetch(tile);
      total += score(tile, graph_.forward(weights), share);
      if (!gradient.empty()) graph_.backward(weights, gradient);
    }
    return total / static_cast<double>(batch.size());
  }

 private:
  // Lanes past a short tile keep old inputs; score() gives them no gradient.
  void fetch(std::span<const std::size_t> tile) {
    const Rows rows = graph_.input();
    for (Index lane = 0; lane < std::ssize(tile); ++lane) {
      examples_.fetch(tile[lane], input_);
      for (std::size_t row = 0; row < rows.size(); ++row) rows[row][lane] = input_[row];
    }
  }

  double score(std::span<const std::size_t> tile, ConstRows outputs, float share) {
    const Rows d_outputs = graph_.output_gradient();
    std::fill(d_outputs.begin(), d_outputs.end(), Lanes::Zero());
    double total = 0;
    for (Index lane = 0; lane < std::ssize(tile); ++lane) {
      for (std::size_t row = 0; row < outputs.size(); ++row) output_[row] = outputs[row][lane];
      std::fill(d_output_.begin(), d_output_.end(), 0.0F);
      total += examples_.loss(tile[lane], output_, d_output_);
      for (std::size_t row = 0; row < outputs.size(); ++row) d_outputs[row][lane] = share * d_output_[row];
    }
    return total;
  }

  Graph& graph_;
  const Examples& examples_;
  std::vector<float> input_, output_, d_output_;
};

std::vector<std::size_t> all_indices(std::size_t size) {
  std::vector<std::size_t> indices(size);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

// Deals the examples like cards, shuffling again when all have been dealt.
class Deck {
 public:
  Deck(std::size_t size, std::uint64_t seed) : order_(all_indices(size)), dealt_(size), random_(seed) {}

  // At most `count`, and at least one.
  std::span<const std::size_t> deal(std::size_t count) {
    if (dealt_ == order_.size()) {
      random_.shuffle(order_);
      dealt_ = 0;
    }
    const auto hand = std::span(order_).subspan(dealt_, std::min(count, order_.size() - dealt_));
    dealt_ += hand.size();
    return hand;
  }

 private:
  std::vector<std::size_t> order_;
  std::size_t dealt_;
  SeededRandom random_;
};

// Kingma and Ba's optimiser with their constants, and decoupled weight decay.
class Adam {
 public:
  explicit Adam(std::size_t weight_count) : mean_(weight_count), square_(weight_count) {}

  void step(std::span<float> weights, std::span<const float> gradient, float rate, float weight_decay) {
    constexpr float mean_memory = 0.9F;
    constexpr float square_memory = 0.999F;
    constexpr float epsilon = 1e-8F;
    const auto size = std::ssize(weights);
    const Eigen::Map<const Eigen::ArrayXf> slope(gradient.data(), size);
    Eigen::Map<Eigen::ArrayXf> values(weights.data(), size);
    Eigen::Map<Eigen::ArrayXf> mean(mean_.data(), size);
    Eigen::Map<Eigen::ArrayXf> square(square_.data(), size);

    ++steps_;
    const auto mean_scale = static_cast<float>(1 / (1 - std::pow(mean_memory, steps_)));
    const auto square_scale = static_cast<float>(1 / (1 - std::pow(square_memory, steps_)));
    mean = mean_memory * mean + (1 - mean_memory) * slope;
    square = square_memory * square + (1 - square_memory) * slope.square();
    values = (1 - rate * weight_decay) * values - rate * mean_scale * mean / ((square_scale * square).sqrt() + epsilon);
  }

 private:
  std::vector<float> mean_;
  std::vector<float> square_;
  double steps_ = 0;
};

class Descent {
 public:
  Descent(Graph& graph, const Examples& examples, const TrainingOptions& options)
      : options_(options),
        epoch_size_(options.examples_per_epoch > 0 ? std::min(options.examples_per_epoch, examples.size)
                                                   : examples.size),
        runner_(graph, examples),
        deck_(examples.size, options.seed),
        adam_(graph.weight_count()),
        gradient_(graph.weight_count()) {}

  // Returns the mean loss along the way. `epoch` counts from 0.
  double run_epoch(int epoch, std::span<float> weights) {
    double total = 0;
    for (std::size_t seen = 0; seen < epoch_size_;) {
      const auto batch = deck_.deal(std::min<std::size_t>(options_.batch_size, epoch_size_ - seen));
      total += runner_.run(weights, batch, gradient_) * static_cast<double>(batch.size());
      if (options_.clip_norm > 0) clip_gradient(gradient_, options_.clip_norm);
      const double epochs_done = epoch + static_cast<double>(seen) / static_cast<double>(epoch_size_);
      adam_.step(weights, gradient_, rate(epochs_done / options_.epochs), options_.weight_decay);
      seen += batch.size();
    }
    return total / static_cast<double>(epoch_size_);
  }

 private:
  [[nodiscard]] float rate(double share_done) const {
    const auto left = static_cast<float>((1 + std::cos(std::numbers::pi * share_done)) / 2);
    return options_.learning_rate * std::lerp(options_.final_rate_share, 1.0F, left);
  }

  const TrainingOptions& options_;
  std::size_t epoch_size_;
  BatchRunner runner_;
  Deck deck_;
  Adam adam_;
  std::vector<float> gradient_;
};

}  // namespace

void clip_gradient(std::span<float> gradient, float limit) {
  Eigen::Map<Eigen::ArrayXf> slope(gradient.data(), std::ssize(gradient));
  const float norm = std::sqrt(slope.square().sum());
  if (norm > limit) slope *= limit / norm;
}

double mean_loss(Graph& graph, std::span<const float> weights, const Examples& examples, std::span<float> gradient) {
  return BatchRunner(graph, examples).run(weights, all_indices(examples.size), gradient);
}

Result<> fit(Graph& graph, std::span<float> weights, const Examples& training, const Examples& validation,
             const TrainingOptions& options) {
  if (training.size == 0) return bad_input("there are no examples to train on");
  if (options.epochs < 1 || options.batch_size < 1 || !(options.learning_rate > 0)) {
    return bad_input("the epochs, batch size and learning rate must be above zero");
  }
  Descent descent(graph, training, options);
  std::vector<float> current(weights.begin(), weights.end());
  std::vector<float> best;
  std::optional<double> best_validation_loss;
  for (int epoch = 1; epoch <= options.epochs; ++epoch) {
    const double loss = descent.run_epoch(epoch - 1, current);
    std::optional<double> validation_loss;
    if (validation.size > 0) validation_loss = mean_loss(graph, current, validation);
    const auto finite = [](double value) { return std::isfinite(value); };
    if (!finite(loss + validation_loss.value_or(0)) || !std::ranges::all_of(current, finite)) {
      return fail("training broke down in epoch {}: the loss is no longer a finite number", epoch);
    }
    if (options.progress) options.progress({"epoch", epoch, options.epochs, loss, validation_loss});
    if (!best_validation_loss || validation_loss < best_validation_loss) {
      best_validation_loss = validation_loss;
      best = current;
    }
  }
  std::ranges::copy(best, weights.begin());
  return {};
}

}  // namespace pondwatch::nn
