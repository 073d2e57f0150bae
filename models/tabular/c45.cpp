#include "models/tabular/c45.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "models/tabular/dataset.hpp"

namespace pondwatch::tabular {
namespace {

double entropy_bits(const std::vector<double>& counts) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  double bits = 0;
  for (const double count : counts) {
    if (count > 0) bits -= count / total * std::log2(count / total);
  }
  return bits;
}

}  // namespace

GainRatio gain_ratio(std::span<const double> values, std::span<const int> labels, int classes) {
  std::vector<std::pair<double, int>> cases;
  std::vector<double> above(classes);
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (is_blank(values[row])) continue;
    cases.emplace_back(values[row], labels[row]);
    ++above[labels[row]];
  }
  std::ranges::sort(cases);

  const auto all = static_cast<double>(values.size());
  const auto known = static_cast<double>(cases.size());
  // A cut that sets a few rows apart holds little information, and so would win on ratio.
  const double least = std::clamp(0.1 * known / classes, 2.0, 25.0);
  const double before = entropy_bits(above);
  std::vector<double> below(classes);
  GainRatio best;
  double cut_bits = 0;
  double cuts = 0;
  for (std::size_t taken = 1; taken < cases.size(); ++taken) {
    const auto [value, label] = cases[taken - 1];
    ++below[label];
    --above[label];
    const auto low = static_cast<double>(taken);
    const double high = known - low;
    if (value == cases[taken].first || low < least || high < least) continue;
    ++cuts;
    const double gain = known / all * (before - (low * entropy_bits(below) + high * entropy_bits(above)) / known);
    if (gain <= best.gain) continue;
    best.gain = gain;
    cut_bits = entropy_bits({low, high, all - known});
  }
  if (best.gain > 0) best.ratio = std::max(best.gain - std::log2(cuts) / all, 0.0) / cut_bits;
  return best;
}

}  // namespace pondwatch::tabular
