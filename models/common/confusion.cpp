#include "models/common/confusion.hpp"

#include <numeric>

namespace pondwatch {
namespace {

double ratio_or_zero(double part, double whole) { return whole > 0 ? part / whole : 0; }

}  // namespace

double Confusion::total() const {
  double sum = 0;
  for (std::size_t label = 0; label < counts.size(); ++label) sum += actual(label);
  return sum;
}

double Confusion::actual(std::size_t label) const {
  return std::accumulate(counts[label].begin(), counts[label].end(), 0.0);
}

double Confusion::predicted(std::size_t label) const {
  double sum = 0;
  for (const auto& row : counts) sum += row[label];
  return sum;
}

double Confusion::accuracy() const {
  double right = 0;
  for (std::size_t label = 0; label < counts.size(); ++label) right += counts[label][label];
  return ratio_or_zero(right, total());
}

double Confusion::precision(std::size_t label) const { return ratio_or_zero(counts[label][label], predicted(label)); }

double Confusion::recall(std::size_t label) const { return ratio_or_zero(counts[label][label], actual(label)); }

double Confusion::f1(std::size_t label) const {
  return ratio_or_zero(2 * counts[label][label], actual(label) + predicted(label));
}

double Confusion::macro_mean(ClassFigure figure, std::size_t first_label) const {
  double sum = 0;
  double classes = 0;
  for (std::size_t label = first_label; label < counts.size(); ++label) {
    if (actual(label) + predicted(label) == 0) continue;
    sum += (this->*figure)(label);
    ++classes;
  }
  return ratio_or_zero(sum, classes);
}

Confusion& Confusion::operator+=(const Confusion& other) {
  for (std::size_t row = 0; row < counts.size(); ++row) {
    for (std::size_t column = 0; column < counts.size(); ++column) counts[row][column] += other.counts[row][column];
  }
  return *this;
}

}  // namespace pondwatch
