#include "models/tabular/forest.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "proto/base/random.hpp"

namespace pondwatch::tabular {
namespace {

void scale_to_sum_one(std::vector<double>& values) {
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  if (sum <= 0) return;
  for (double& value : values) value /= sum;
}

class GiniGrower {
 public:
  GiniGrower(const Dataset& data, const TreeLimits& limits, std::size_t tried, SeededRandom& random)
      : data_(data),
        limits_(limits),
        tried_(tried),
        random_(random),
        features_(first_indices(data.columns.size())),
        grown_{Trees(data.classes), std::vector<double>(data.columns.size())} {}

  GrownTree grow(Indices rows) && {
    grow_node(rows, 0);
    scale_to_sum_one(grown_.importance);
    return std::move(grown_);
  }

 private:
  struct Cut {
    Trees::Split split;
    double fall = 0;  // In impurity times rows.
  };

  [[nodiscard]] float value(std::size_t feature, std::size_t row) const {
    const double cell = data_.columns[feature][row];
    return is_blank(cell) ? std::numeric_limits<float>::lowest() : static_cast<float>(cell);
  }

  void grow_node(std::span<std::size_t> rows, int depth) {
    std::vector<double> counts(data_.classes);
    for (const auto row : rows) ++counts[data_.labels[row]];
    const bool pure = std::ranges::max(counts) == static_cast<double>(rows.size());
    const auto cut = pure || depth >= limits_.depth ? std::nullopt : best_cut(rows, counts);
    if (!cut) {
      scale_to_sum_one(counts);
      grown_.tree.add_leaf(std::vector<float>(counts.begin(), counts.end()));
      return;
    }
    const auto& split = cut->split;
    grown_.tree.add_split(split);
    grown_.importance[split.feature] += cut->fall;
    const auto right = std::partition(rows.begin(), rows.end(),
                                      [&](std::size_t row) { return value(split.feature, row) < split.threshold; });
    grow_node({rows.begin(), right}, depth + 1);
    grow_node({right, rows.end()}, depth + 1);
  }

  // Goes on past the features it is meant to try until one of them can split the rows.
  std::optional<Cut> best_cut(std::span<const std::size_t> rows, const std::vector<double>& counts) {
    if (tried_ < features_.size()) random_.shuffle(features_);
    std::optional<Cut> best;
    for (std::size_t i = 0; i < features_.size() && (i < tried_ || !best); ++i) {
      const auto cut = best_cut_of(features_[i], rows, counts);
      if (cut && (!best || cut->fall > best->fall)) best = cut;
    }
    return best;
  }

  // n times the impurity is n - sum(count^2) / n, so only the sums of squares have to follow the sweep.
  std::optional<Cut> best_cut_of(std::size_t feature, std::span<const std::size_t> rows, std::vector<double> right) {
    sorted_.clear();
    for (const auto row : rows) sorted_.emplace_back(value(feature, row), data_.labels[row]);
    std::ranges::sort(sorted_, {}, &std::pair<float, int>::first);

    const auto total = static_cast<double>(rows.size());
    std::vector<double> left(right.size());
    double left_squares = 0;
    double right_squares = std::inner_product(right.begin(), right.end(), right.begin(), 0.0);
    const double before = right_squares / total;
    std::optional<Cut> best;
    for (std::size_t taken = 1; taken + limits_.leaf_rows <= rows.size(); ++taken) {
      const auto [low, label] = sorted_[taken - 1];
      left_squares += 2 * left[label]++ + 1;
      right_squares -= 2 * right[label]-- - 1;
      const float high = sorted_[taken].first;
      if (taken < limits_.leaf_rows || low == high) continue;
      const auto size = static_cast<double>(taken);
      const double fall = left_squares / size + right_squares / (total - size) - before;
      if (best && fall <= best->fall) continue;
      const float middle = low / 2 + high / 2;
      best = Cut{{feature, middle > low ? middle : high, true}, fall};
    }
    return best;
  }

  const Dataset& data_;
  TreeLimits limits_;
  std::size_t tried_;
  SeededRandom& random_;
  Indices features_;
  std::vector<std::pair<float, int>> sorted_;
  GrownTree grown_;
};

}  // namespace

GrownTree grow_tree(const Dataset& data, const TreeLimits& limits) {
  SeededRandom unused(0);
  return GiniGrower(data, limits, data.columns.size(), unused).grow(first_indices(data.rows()));
}

std::vector<double> forest_importance(const Dataset& data, const ForestSettings& settings) {
  SeededRandom random(settings.seed);
  const auto tried = static_cast<std::size_t>(std::sqrt(static_cast<double>(data.columns.size())));
  std::vector<double> importance(data.columns.size());
  for (int tree = 0; tree < settings.trees; ++tree) {
    Indices rows(std::min(data.rows(), settings.rows_per_tree));
    for (auto& row : rows) row = random.below(data.rows());
    const auto grown = GiniGrower(data, {}, tried, random).grow(std::move(rows));
    std::ranges::transform(importance, grown.importance, importance.begin(), std::plus{});
  }
  scale_to_sum_one(importance);
  return importance;
}

}  // namespace pondwatch::tabular
