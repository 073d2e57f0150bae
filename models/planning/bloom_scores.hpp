#pragma once

#include "models/common/confusion.hpp"
#include "models/planning/bloom.hpp"
#include "models/tabular/roc.hpp"

namespace pondwatch::planning {

struct BloomScore {
  Confusion confusion;
  std::vector<tabular::RocPoint> micro_roc;
  std::vector<std::vector<tabular::RocPoint>> grade_rocs;  // Empty for a grade that no row has.
  double top_two_auc = blank;                              // The two highest grades against the rest.
};

struct BloomScores {
  Names grades;  // The model's, then any that only the scored rows have.
  BloomScore model;
  BloomScore all_features;
  BloomScore single_tree;
  BloomScore grade_shares;
  std::optional<BloomScore> same_as_now;
};

// The table has the model's features, in its order. `now` is empty, or holds each row's present grade.
BloomScores score_bloom(const BloomModel& model, const BloomTable& table, const Names& now);

}  // namespace pondwatch::planning
