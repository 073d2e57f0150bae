#pragma once

#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "models/tabular/statistics.hpp"

namespace pondwatch::tabular {

// Naive Bayes over binned features, with one added to every count. A negative bin is a blank and is passed over.
class NaiveBayes {
 public:
  NaiveBayes(std::size_t features, std::size_t bins, std::size_t classes)
      : classes_(classes, Tally{0, std::vector<double>(features, static_cast<double>(bins)),
                                std::vector(features, std::vector<double>(bins, 1))}) {}

  void learn(std::span<const int> bins, std::size_t label) {
    auto& tally = classes_[label];
    ++tally.rows;
    for (std::size_t feature = 0; feature < bins.size(); ++feature) {
      if (bins[feature] < 0) continue;
      ++tally.known[feature];
      ++tally.counts[feature][bins[feature]];
    }
  }

  // Needs at least one row to have been learnt.
  [[nodiscard]] std::vector<double> probabilities(std::span<const int> bins) const {
    std::vector<double> logs;
    for (const auto& tally : classes_) {
      double sum = std::log(tally.rows);
      for (std::size_t feature = 0; feature < bins.size(); ++feature) {
        if (bins[feature] >= 0) sum += std::log(tally.counts[feature][bins[feature]] / tally.known[feature]);
      }
      logs.push_back(sum);
    }
    return softmax(std::move(logs));
  }

 private:
  struct Tally {
    double rows = 0;
    std::vector<double> known;                // [feature].
    std::vector<std::vector<double>> counts;  // [feature][bin].
  };

  std::vector<Tally> classes_;
};

}  // namespace pondwatch::tabular
