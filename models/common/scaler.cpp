#include "models/common/scaler.hpp"

#include <cmath>

namespace pondwatch {

void MinMaxScaler::observe(std::span<const double> row) {
  if (row.size() > size()) {
    low.resize(row.size(), NAN);
    high.resize(row.size(), NAN);
  }
  for (std::size_t column = 0; column < row.size(); ++column) {
    low[column] = std::fmin(low[column], row[column]);
    high[column] = std::fmax(high[column], row[column]);
  }
}

double MinMaxScaler::scale(std::size_t column, double value) const {
  if (std::isnan(value)) return value;
  const double range = high[column] - low[column];
  return range > 0 ? (value - low[column]) / range : 0;
}

double MinMaxScaler::unscale(std::size_t column, double scaled) const {
  return low[column] + scaled * (high[column] - low[column]);
}

}  // namespace pondwatch
