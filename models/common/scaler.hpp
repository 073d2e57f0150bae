#pragma once

#include <span>
#include <vector>

namespace pondwatch {

// Maps each column's training range onto 0 to 1. Values outside the range land outside it, and NaN stays NaN.
struct MinMaxScaler {
  std::vector<double> low;  // NaN for a column that never had a value.
  std::vector<double> high;

  // Widens the ranges to hold a training row. NaN stands for a missing value.
  void observe(std::span<const double> row);

  [[nodiscard]] std::size_t size() const { return low.size(); }
  // A column that never varied says nothing, and scales to 0.
  [[nodiscard]] double scale(std::size_t column, double value) const;
  [[nodiscard]] double unscale(std::size_t column, double scaled) const;
};

}  // namespace pondwatch
