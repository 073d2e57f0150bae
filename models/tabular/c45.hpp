#pragma once

#include <span>

namespace pondwatch::tabular {

struct GainRatio {
  double gain = 0;  // In bits.
  double ratio = 0;
};

// C4.5's test of a numeric attribute: the cut with the highest information gain, and that gain over the information
// in the cut itself. Blanks scale the gain down and form a third branch. All zeros if no cut is possible.
// As in release 8, the ratio's gain first pays log2(cuts) / rows for the choice of cut, or noise would often pass.
GainRatio gain_ratio(std::span<const double> values, std::span<const int> labels, int classes);

}  // namespace pondwatch::tabular
