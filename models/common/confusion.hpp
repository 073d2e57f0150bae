#pragma once

#include <vector>

namespace pondwatch {

// How often each class was predicted for each actual one. A ratio with nothing to count is 0, as in scikit-learn.
struct Confusion {
  Confusion() = default;
  explicit Confusion(std::size_t classes) : counts(classes, std::vector<double>(classes)) {}

  void add(std::size_t actual, std::size_t predicted) { ++counts[actual][predicted]; }
  Confusion& operator+=(const Confusion& other);  // With as many classes.

  [[nodiscard]] double total() const;
  [[nodiscard]] double actual(std::size_t label) const;
  [[nodiscard]] double predicted(std::size_t label) const;
  [[nodiscard]] double accuracy() const;
  [[nodiscard]] double precision(std::size_t label) const;
  [[nodiscard]] double recall(std::size_t label) const;
  [[nodiscard]] double f1(std::size_t label) const;

  // The mean of one of those three over the classes from `first_label` on that occurred or were predicted.
  using ClassFigure = double (Confusion::*)(std::size_t label) const;
  [[nodiscard]] double macro_mean(ClassFigure figure, std::size_t first_label = 0) const;
  [[nodiscard]] double macro_f1() const { return macro_mean(&Confusion::f1); }

  std::vector<std::vector<double>> counts;  // [actual][predicted].
};

}  // namespace pondwatch
