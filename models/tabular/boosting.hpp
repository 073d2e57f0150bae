#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/common/progress.hpp"
#include "models/tabular/dataset.hpp"
#include "models/tabular/roc.hpp"
#include "models/tabular/trees.hpp"

namespace pondwatch::tabular {

// The defaults are XGBoost's own.
struct BoostSettings {
  int rounds = 100;
  int depth = 6;
  double rate = 0.3;
  double min_child_weight = 1;
  double row_share = 1;     // Drawn for each tree.
  double column_share = 1;  // Drawn for each tree.
  std::uint64_t seed = 1;
  int bins = 256;  // Cuts tried for each feature.
};

struct Boosted {
  Trees trees;        // Round after round, one tree per class.
  Probabilities own;  // XGBoost's own output for the training rows, if asked for.
};

// Trains on one thread. The first call loads libxgboost, which no other code needs.
Result<Boosted> boost(const Dataset& data, const BoostSettings& settings, const ProgressCallback& progress = {},
                      bool with_own_output = false);

std::vector<double> boosted_probabilities(const Trees& trees, std::size_t classes, std::span<const double> row);

// The summed cross-entropy on `data` after each round.
std::vector<double> loss_by_round(const Trees& trees, const Dataset& data);

}  // namespace pondwatch::tabular
