#pragma once

#include <optional>
#include <span>

#include "models/planning/common.hpp"
#include "models/tabular/trees.hpp"

// Red-tide grade, after Lai et al.: a random forest ranks the features, and XGBoost learns from the best of them.
namespace pondwatch::planning {

// Holds either numbers or words such as "cloudy". An empty word is a blank.
struct BloomFeature {
  std::string name;
  Column numbers;
  Names words;
};

struct BloomTable {
  std::vector<BloomFeature> features;
  Names grades;             // Mildest first.
  std::vector<int> labels;  // Each row's index into `grades`.
  Column times;             // Empty if the table has no order in time.

  [[nodiscard]] BloomTable with_rows(const Indices& rows) const;
};

struct BloomModel {
  Names features;
  Names grades;
  std::vector<Names> words;  // For each feature of words, those seen; a word is coded as its position.
  MinMaxScaler scaling;
  Column fill;  // The scaled value that stands in for each feature's blanks, or a blank where the trees handle them.

  Column importance;   // By Gini impurity; sums to 1.
  Column correlation;  // With the grade.
  Indices ranking;     // Best first.
  Indices counts_tried;
  Column auc_by_count;   // On validation rows, for each of `counts_tried`.
  std::size_t kept = 0;  // `boosted` uses this many from the top of the ranking.

  tabular::Trees boosted;
  // The rivals, kept so that any later table can be scored beside them.
  tabular::Trees with_all_features;
  tabular::Trees single_tree;
  Column grade_shares;

  Names warnings;
  std::vector<Column> check_inputs;

  // Numbers for the given features, which are in the model's order. An unknown word becomes a blank.
  [[nodiscard]] std::vector<Column> encode(const std::vector<BloomFeature>& given) const;
  // What the trees read for an encoded row.
  [[nodiscard]] Column prepare(std::span<const double> row) const;
  // Of each grade, for an encoded row.
  [[nodiscard]] std::vector<double> probabilities(std::span<const double> row) const;
  [[nodiscard]] Indices kept_features() const;

  [[nodiscard]] ModelFile to_file() const;
  static Result<BloomModel> from_file(const ModelFile& file);
};

inline constexpr std::size_t bloom_least_rows = 20;
inline constexpr std::size_t bloom_grade_limit = 12;

// `keep` fixes the number of features instead of leaving it to the search.
Result<BloomModel> train_bloom(const BloomTable& table, const Training& training,
                               std::optional<std::size_t> keep = std::nullopt);

// Each gap gets the mean of the nearest values above and below it, or the one of them that there is.
Column fill_from_neighbours(Column column);

// Holds out the rows between two shares, such as 0.75 and 1. With times, those are shares of the rows in time order and
// only earlier rows train. Without, they are shares of each grade's rows in the table's order, and all others train.
RowSplit split_bloom_rows(const std::vector<int>& labels, const Column& times, double from, double to);

}  // namespace pondwatch::planning
