#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "models/tabular/statistics.hpp"

namespace pondwatch::tabular {

// The grey model GM(1,1): the running total X of a series follows dX/dt + a X = b.
struct GreyModel {
  double a = 0;
  double b = 0;
  double first = 0;

  // Fits x(k) = b - a z(k) by least squares, where z(k) is the mean of the running totals at k - 1 and k.
  // Needs at least four values, all above zero.
  static std::optional<GreyModel> fit(std::span<const double> series) {
    if (series.size() < 4 || std::ranges::min(series) <= 0) return std::nullopt;
    const auto later = series.subspan(1);
    Column background;
    double total = series.front();
    for (const double value : later) {
      background.push_back(total + value / 2);
      total += value;
    }
    const double slope = pearson(background, later) * deviation(later) / deviation(background);
    return GreyModel{-slope, mean(later) - slope * mean(background), series.front()};
  }

  // The series' value at `step`, where its first is step 0.
  [[nodiscard]] double at(std::size_t step) const {
    if (step == 0) return first;
    // (first - b / a) (1 - e^a) e^(-a step), arranged so that it holds as a goes to 0.
    const double factor = a == 0 ? 1 : std::expm1(a) / a;
    return (b - a * first) * factor * std::exp(-a * static_cast<double>(step));
  }
};

}  // namespace pondwatch::tabular
