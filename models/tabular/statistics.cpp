#include "models/tabular/statistics.hpp"

#include <algorithm>
#include <iterator>

namespace pondwatch::tabular {

Column sorted_values(std::span<const double> values) {
  Column sorted;
  std::ranges::remove_copy_if(values, std::back_inserter(sorted), is_blank);
  std::ranges::sort(sorted);
  return sorted;
}

Column distinct_values(std::span<const double> values) {
  auto sorted = sorted_values(values);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  return sorted;
}

double mean(std::span<const double> values) {
  double sum = 0;
  double count = 0;
  for (const double value : values) {
    if (is_blank(value)) continue;
    sum += value;
    ++count;
  }
  return count > 0 ? sum / count : blank;
}

double deviation(std::span<const double> values) {
  const auto known = sorted_values(values);
  if (known.size() < 2) return known.empty() ? blank : 0;
  const double centre = mean(known);
  double squares = 0;
  for (const double value : known) squares += (value - centre) * (value - centre);
  return std::sqrt(squares / static_cast<double>(known.size() - 1));
}

double quantile(std::span<const double> values, double share) {
  const auto sorted = sorted_values(values);
  if (sorted.empty()) return blank;
  const double rank = std::clamp(share, 0.0, 1.0) * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(rank);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], rank - std::floor(rank));
}

double median(std::span<const double> values) { return quantile(values, 0.5); }

double pearson(std::span<const double> x, std::span<const double> y) {
  // Welford's updates, which stay exactly 0 for a constant column.
  double count = 0;
  double mean_x = 0;
  double mean_y = 0;
  double xx = 0;
  double yy = 0;
  double xy = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (is_blank(x[i]) || is_blank(y[i])) continue;
    const double dx = x[i] - mean_x;
    const double dy = y[i] - mean_y;
    ++count;
    mean_x += dx / count;
    mean_y += dy / count;
    xx += dx * (x[i] - mean_x);
    yy += dy * (y[i] - mean_y);
    xy += dx * (y[i] - mean_y);
  }
  return xx > 0 && yy > 0 ? xy / (std::sqrt(xx) * std::sqrt(yy)) : 0;
}

std::size_t largest(std::span<const double> values) { return std::ranges::max_element(values) - values.begin(); }
std::size_t smallest(std::span<const double> values) { return std::ranges::min_element(values) - values.begin(); }

std::vector<double> softmax(std::vector<double> logs) {
  const double top = std::ranges::max(logs);
  double sum = 0;
  for (double& value : logs) {
    value = std::exp(value - top);
    sum += value;
  }
  for (double& value : logs) value /= sum;
  return logs;
}

}  // namespace pondwatch::tabular
