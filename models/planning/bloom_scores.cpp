#include "models/planning/bloom_scores.hpp"

#include <algorithm>

#include "models/tabular/boosting.hpp"
#include "models/tabular/statistics.hpp"

namespace pondwatch::planning {
namespace {

// `shares_of` covers the model's `known` grades at least; the others get no probability.
template <class SharesOf>
BloomScore score_grade_shares(const std::vector<int>& labels, int known, int classes, SharesOf shares_of) {
  BloomScore score{Confusion(classes)};
  tabular::Probabilities probabilities;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    auto& shares = probabilities.emplace_back(shares_of(row));
    shares.resize(classes);
    score.confusion.add(labels[row], tabular::largest(shares));
  }
  score.micro_roc = roc_curve(tabular::micro_cases(probabilities, labels));
  for (int grade = 0; grade < classes; ++grade) {
    score.grade_rocs.push_back(roc_curve(tabular::class_cases(probabilities, labels, grade, grade)));
  }
  if (known > 2) {
    score.top_two_auc = area_under(roc_curve(tabular::class_cases(probabilities, labels, known - 2, known - 1)));
  }
  return score;
}

}  // namespace

BloomScores score_bloom(const BloomModel& model, const BloomTable& table, const Names& now) {
  BloomScores scores{model.grades};
  auto& grades = scores.grades;
  const auto place_of = [&](const std::string& grade) {
    return static_cast<std::size_t>(std::ranges::find(grades, grade) - grades.begin());
  };
  std::vector<int> labels;
  for (const int label : table.labels) {
    labels.push_back(static_cast<int>(place_of(table.grades[label])));
    if (labels.back() == std::ssize(grades)) grades.push_back(table.grades[label]);
  }

  const auto columns = model.encode(table.features);
  const auto prepared = [&](std::size_t row) { return model.prepare(tabular::row_of(columns, row)); };
  const auto score = [&](auto shares_of) {
    return score_grade_shares(labels, static_cast<int>(model.grades.size()), static_cast<int>(grades.size()),
                              shares_of);
  };
  const auto score_boosted = [&](const tabular::Trees& trees) {
    return score([&](std::size_t row) { return boosted_probabilities(trees, model.grades.size(), prepared(row)); });
  };
  scores.model = score_boosted(model.boosted);
  scores.all_features = score_boosted(model.with_all_features);
  scores.single_tree = score([&](std::size_t row) {
    const auto shares = model.single_tree.leaf(0, prepared(row));
    return Column(shares.begin(), shares.end());
  });
  scores.grade_shares = score([&](std::size_t /*row*/) { return model.grade_shares; });
  if (now.empty()) return scores;
  scores.same_as_now = score([&](std::size_t row) {
    const auto place = place_of(now[row]);
    if (place == grades.size()) return model.grade_shares;
    Column certain(grades.size());
    certain[place] = 1;
    return certain;
  });
  return scores;
}

}  // namespace pondwatch::planning
