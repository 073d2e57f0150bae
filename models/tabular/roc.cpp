#include "models/tabular/roc.hpp"

#include <algorithm>
#include <numeric>

#include "models/tabular/dataset.hpp"

namespace pondwatch::tabular {

std::vector<RocPoint> roc_curve(std::vector<Scored> cases) {
  const auto positives = static_cast<double>(std::ranges::count_if(cases, &Scored::positive));
  const double negatives = static_cast<double>(cases.size()) - positives;
  if (positives == 0 || negatives == 0) return {};

  std::ranges::sort(cases, std::greater{}, &Scored::score);
  std::vector<RocPoint> curve{{0, 0}};
  double hits = 0;
  for (std::size_t taken = 1; taken <= cases.size(); ++taken) {
    if (cases[taken - 1].positive) ++hits;
    if (taken < cases.size() && cases[taken].score == cases[taken - 1].score) continue;
    curve.push_back({(static_cast<double>(taken) - hits) / negatives, hits / positives});
  }
  return curve;
}

double area_under(std::span<const RocPoint> curve) {
  if (curve.empty()) return blank;
  double area = 0;
  for (std::size_t i = 1; i < curve.size(); ++i) {
    area += (curve[i].false_rate - curve[i - 1].false_rate) * (curve[i].true_rate + curve[i - 1].true_rate) / 2;
  }
  return area;
}

std::vector<Scored> micro_cases(const Probabilities& probabilities, std::span<const int> labels) {
  std::vector<Scored> cases;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    for (int label = 0; label < std::ssize(probabilities[row]); ++label) {
      cases.push_back({probabilities[row][label], label == labels[row]});
    }
  }
  return cases;
}

std::vector<Scored> class_cases(const Probabilities& probabilities, std::span<const int> labels, int first, int last) {
  std::vector<Scored> cases;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    const auto shares = probabilities[row].begin();
    cases.push_back(
        {std::accumulate(shares + first, shares + last + 1, 0.0), labels[row] >= first && labels[row] <= last});
  }
  return cases;
}

}  // namespace pondwatch::tabular
