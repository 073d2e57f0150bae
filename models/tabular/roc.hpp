#pragma once

#include <span>
#include <vector>

namespace pondwatch::tabular {

struct RocPoint {
  double false_rate = 0;
  double true_rate = 0;
};

struct Scored {
  double score = 0;
  bool positive = false;
};

// From (0, 0) to (1, 1), one point per distinct score. Empty unless there are both positives and negatives.
std::vector<RocPoint> roc_curve(std::vector<Scored> cases);
// Blank for an empty curve.
double area_under(std::span<const RocPoint> curve);

using Probabilities = std::vector<std::vector<double>>;  // [row][class].

// Every row and class as one case, for the micro average of one class against the rest.
std::vector<Scored> micro_cases(const Probabilities& probabilities, std::span<const int> labels);
// The classes from `first` to `last` together, against the rest.
std::vector<Scored> class_cases(const Probabilities& probabilities, std::span<const int> labels, int first, int last);

}  // namespace pondwatch::tabular
