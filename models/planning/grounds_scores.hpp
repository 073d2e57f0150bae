#pragma once

#include <map>

#include "models/common/confusion.hpp"
#include "models/planning/grounds.hpp"

namespace pondwatch::planning {

// Means over runs with different random weights. Precision, recall and F1 are those of the central class.
struct GroundsScore {
  std::size_t runs = 0;
  double accuracy = 0;
  double precision = 0;
  double recall = 0;
  double f1 = 0;
  double macro_f1 = 0;
  double accuracy_deviation = 0;
  double macro_f1_deviation = 0;
};

struct GroundsMonth {
  std::size_t rows = 0;
  GroundsScore repeated;
  GroundsScore usual_class;
};

struct GroundsScores {
  Confusion confusion;  // Of the model itself.
  GroundsScore model;
  GroundsScore repeated;  // The model's settings with other random weights.
  GroundsScore plain_one_hot;
  GroundsScore published;
  GroundsScore naive_bayes;
  GroundsScore usual_class;
  GroundsScore never_central;
  std::map<int, GroundsMonth> by_month;
  std::map<int, GroundsScore> by_hidden_size;
  std::vector<GroundsScore> by_factor;  // Each alone, in the model's order.
};

// `table` is labelled and has the model's factors. Hidden sizes and lone factors get a third of the runs.
GroundsScores score_grounds(const GroundsModel& model, const GroundsTable& table, std::size_t runs,
                            const Training& training);

}  // namespace pondwatch::planning
