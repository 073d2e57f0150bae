#pragma once

#include <numeric>
#include <vector>

namespace pondwatch {

// How often each class was predicted for each actual one. A ratio with nothing to count is 0, as in scikit-learn.
struct Confusion {
  std::vector<std::vector<double>> counts;  // [actual][predicted].

  Confusion() = default;
  explicit Confusion(std::size_t classes) : counts(classes, std::vector<double>(classes)) {}

  void add(std::size_t actual, std::size_t predicted) { ++counts[actual][predicted]; }

  // With as many classes.
  Confusion& operator+=(const Confusion& other) {
    for (std::size_t row = 0; row < counts.size(); ++row) {
      for (std::size_t column = 0; column < counts.size(); ++column) counts[row][column] += other.counts[row][column];
    }
    return *this;
  }

  [[nodiscard]] double total() const {
    double sum = 0;
    for (std::size_t label = 0; label < counts.size(); ++label) sum += actual(label);
    return sum;
  }

  [[nodiscard]] double actual(std::size_t label) const {
    return std::accumulate(counts[label].begin(), counts[label].end(), 0.0);
  }

  [[nodiscard]] double predicted(std::size_t label) const {
    double sum = 0;
    for (const auto& row : counts) sum += row[label];
    return sum;
  }

  [[nodiscard]] double accuracy() const {
    double right = 0;
    for (std::size_t label = 0; label < counts.size(); ++label) right += counts[label][label];
    return ratio(right, total());
  }

  [[nodiscard]] double precision(std::size_t label) const { return ratio(counts[label][label], predicted(label)); }

  [[nodiscard]] double recall(std::size_t label) const { return ratio(counts[label][label], actual(label)); }

  [[nodiscard]] double f1(std::size_t label) const {
    return ratio(2 * counts[label][label], actual(label) + predicted(label));
  }

  // The mean of one of those three over the classes from `first_label` on that occurred or were predicted.
  using ClassFigure = double (Confusion::*)(std::size_t label) const;
  [[nodiscard]] double macro_mean(ClassFigure figure, std::size_t first_label = 0) const {
    double sum = 0;
    double classes = 0;
    for (std::size_t label = first_label; label < counts.size(); ++label) {
      if (actual(label) + predicted(label) == 0) continue;
      sum += (this->*figure)(label);
      ++classes;
    }
    return ratio(sum, classes);
  }

  [[nodiscard]] double macro_f1() const { return macro_mean(&Confusion::f1); }

 private:
  static double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }
};

}  // namespace pondwatch
