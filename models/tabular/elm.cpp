#include "models/tabular/elm.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <Eigen/QR>
#include <algorithm>

#include "proto/base/random.hpp"

namespace pondwatch::tabular {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// [inputs + 1, hidden]
Eigen::Map<const Eigen::MatrixXf> hidden_layer(const Elm& elm) {
  return {elm.hidden_weights.data(), static_cast<Index>(elm.inputs + 1), static_cast<Index>(elm.hidden())};
}

// [hidden, count]: the units' outputs for some examples, each scaled by the root of its weight.
MatrixXd weighted_activations(const Elm& elm, const ElmExamples& examples, Index first, Index count) {
  Eigen::MatrixXf inputs = Eigen::MatrixXf::Ones(static_cast<Index>(elm.inputs + 1), count);
  for (Index i = 0; i < count; ++i) examples.fill(first + i, {inputs.col(i).data(), elm.inputs});
  const Eigen::MatrixXf sums = hidden_layer(elm).transpose() * inputs;
  MatrixXd activations = (1 + (-sums.cast<double>().array()).exp()).inverse();
  for (Index i = 0; i < count; ++i) activations.col(i) *= std::sqrt(examples.weights[first + i]);
  return activations;
}

// Solves (G + ridge I) x = right, of which only the lower half of G is filled. Without a ridge G can be singular,
// and the answer is the shortest of the best.
VectorXd solve_gram(const MatrixXd& lower, const VectorXd& right, double ridge) {
  MatrixXd gram = lower.selfadjointView<Eigen::Lower>();
  gram.diagonal().array() += ridge;
  if (ridge > 0) return gram.llt().solve(right);
  return gram.completeOrthogonalDecomposition().solve(right);
}

}  // namespace

Elm Elm::random(std::size_t inputs, std::size_t hidden, double spread, std::uint64_t seed) {
  SeededRandom random(seed);
  Elm elm{inputs, std::vector<float>((inputs + 1) * hidden), std::vector<double>(hidden)};
  for (float& weight : elm.hidden_weights) {
    weight = static_cast<float>(std::round(1000 * random.uniform(-spread, spread)) / 1000);
  }
  return elm;
}

double Elm::output(std::span<const float> input) const {
  Eigen::VectorXf extended = Eigen::VectorXf::Ones(static_cast<Index>(inputs + 1));
  std::ranges::copy(input, extended.data());
  const Eigen::VectorXf sums = hidden_layer(*this).transpose() * extended;
  double sum = 0;
  for (Index unit = 0; unit < sums.size(); ++unit) sum += output_weights[unit] / (1 + std::exp(-double{sums[unit]}));
  return sum;
}

// With H as [examples, hidden], pinv(H) = H' pinv(H H') = pinv(H' H) H'. The smaller of the two squares is used.
std::vector<std::vector<double>> Elm::solve(const ElmExamples& examples, std::span<const double> ridges) const {
  const auto count = static_cast<Index>(examples.targets.size());
  const auto units = static_cast<Index>(hidden());
  VectorXd targets(count);
  for (Index i = 0; i < count; ++i) targets[i] = examples.targets[i] * std::sqrt(examples.weights[i]);

  std::vector<std::vector<double>> solutions;
  const auto keep = [&](const VectorXd& weights) { solutions.emplace_back(weights.begin(), weights.end()); };
  MatrixXd gram = MatrixXd::Zero(std::min(count, units), std::min(count, units));
  if (count <= units) {
    const MatrixXd activations = weighted_activations(*this, examples, 0, count).transpose();
    gram.selfadjointView<Eigen::Lower>().rankUpdate(activations);
    for (const double ridge : ridges) keep(activations.transpose() * solve_gram(gram, targets, ridge));
    return solutions;
  }

  constexpr Index block = 512;
  VectorXd right = VectorXd::Zero(units);
  for (Index first = 0; first < count; first += block) {
    const MatrixXd activations = weighted_activations(*this, examples, first, std::min(block, count - first));
    gram.selfadjointView<Eigen::Lower>().rankUpdate(activations);
    right.noalias() += activations * targets.segment(first, activations.cols());
  }
  for (const double ridge : ridges) keep(solve_gram(gram, right, ridge));
  return solutions;
}

}  // namespace pondwatch::tabular
