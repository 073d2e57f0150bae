#include <algorithm>
#include <map>

#include "models/planning/bloom.hpp"
#include "models/tabular/boosting.hpp"
#include "models/tabular/forest.hpp"
#include "models/tabular/statistics.hpp"
#include "proto/base/random.hpp"
#include "proto/base/strings.hpp"

namespace pondwatch::planning {
namespace {

using tabular::BoostSettings;
using tabular::Dataset;

constexpr std::size_t bloom_forests = 10;
constexpr std::size_t bloom_search_rows = 10'000;  // Longer tables are thinned while settings are being chosen.
constexpr int bloom_bins = 64;
constexpr std::size_t bloom_word_limit = 200;

struct BloomFold {
  Dataset train;
  Dataset held_out;
};

// Drops the grades that no row has.
Result<Dataset> label_bloom_rows(const BloomTable& table, Names& grades) {
  if (table.labels.size() < bloom_least_rows) {
    return bad_input("too few rows: {} training rows have a grade, and at least {} are needed", table.labels.size(),
                     bloom_least_rows);
  }
  std::map<int, int> renumbered;
  for (const int label : table.labels) renumbered[label] = 0;
  for (auto& [label, number] : renumbered) {
    number = static_cast<int>(grades.size());
    grades.push_back(table.grades[label]);
  }
  if (grades.size() < 2) {
    return bad_input("one class only: every training row has the grade \"{}\", and at least two grades are needed",
                     printable(grades.front()));
  }
  Dataset data{{}, table.labels, static_cast<int>(grades.size())};
  for (int& label : data.labels) label = renumbered[label];
  return data;
}

// In order of mean grade, which lets one split or a correlation make sense of the codes.
Result<Names> order_words(const BloomFeature& feature, const std::vector<int>& labels) {
  std::map<std::string, Column> grades;
  for (std::size_t row = 0; row < feature.words.size(); ++row) {
    if (!feature.words[row].empty()) grades[feature.words[row]].push_back(labels[row]);
  }
  if (grades.size() > bloom_word_limit) {
    return bad_input("the feature \"{}\" holds {} different words, over the limit of {}", printable(feature.name),
                     grades.size(), bloom_word_limit);
  }
  std::multimap<double, std::string> ordered;
  for (const auto& [word, own] : grades) ordered.emplace(tabular::mean(own), word);
  Names words;
  for (const auto& entry : ordered) words.push_back(entry.second);
  return words;
}

// Fits the model's words, scaling and fill, and returns the table as the trees read it.
Result<Dataset> prepare_bloom_data(const BloomTable& table, bool published, BloomModel& model) {
  auto data = PONDWATCH_TRY(label_bloom_rows(table, model.grades));
  for (const auto& feature : table.features) {
    model.features.push_back(feature.name);
    model.words.push_back(PONDWATCH_TRY(order_words(feature, data.labels)));
  }
  const auto encoded = model.encode(table.features);
  const auto usable = PONDWATCH_TRY(usable_features(model.features, encoded, model.warnings));
  model.features = pick(model.features, usable);
  model.words = pick(model.words, usable);
  data.columns = pick(encoded, usable);

  for (std::size_t row = 0; row < data.rows(); ++row) model.scaling.observe(tabular::row_of(data.columns, row));
  for (const auto row : check_rows(data.rows())) model.check_inputs.push_back(tabular::row_of(data.columns, row));
  for (std::size_t feature = 0; feature < data.columns.size(); ++feature) {
    auto& column = data.columns[feature];
    for (double& value : column) value = model.scaling.scale(feature, value);
    // A new sample has no later neighbour, so the published form gives it the training mean.
    model.fill.push_back(published ? tabular::mean(column) : blank);
    if (published) column = fill_from_neighbours(std::move(column));
  }
  return data;
}

void rank_bloom_features(Dataset data, const Training& training, BloomModel& model) {
  const Column grades(data.labels.begin(), data.labels.end());
  for (auto& column : data.columns) {
    model.correlation.push_back(tabular::pearson(column, grades));
    std::ranges::replace_if(column, is_blank, tabular::median(column));
  }
  model.importance.assign(data.columns.size(), 0);
  SeededRandom seeds(training.seed);
  for (std::size_t forest = 1; forest <= bloom_forests; ++forest) {
    const auto importance = tabular::forest_importance(data, {.seed = seeds.bits()});
    for (std::size_t i = 0; i < importance.size(); ++i) model.importance[i] += importance[i] / bloom_forests;
    training.report("forest", forest, bloom_forests);
  }
  model.ranking = tabular::first_indices(data.columns.size());
  std::ranges::stable_sort(model.ranking, std::greater{},
                           [&](std::size_t i) { return model.importance[i] + std::abs(model.correlation[i]); });
}

Indices thin_bloom_rows(Indices rows) {
  if (rows.size() <= bloom_search_rows) return rows;
  Indices thinned;
  for (std::size_t i = 0; i < bloom_search_rows; ++i) thinned.push_back(rows[i * rows.size() / bloom_search_rows]);
  return thinned;
}

// Three steps forward in time. A table too small for that, or without times, is cut into four blocks.
std::vector<BloomFold> make_bloom_folds(const Dataset& data, const Column& times) {
  std::vector<BloomFold> folds;
  const auto add = [&](const RowSplit& split) {
    if (split.held_out.empty()) return;
    folds.push_back({data.with_rows(thin_bloom_rows(split.train)), data.with_rows(thin_bloom_rows(split.held_out))});
  };
  if (times.size() >= 200) {
    for (const int from : {55, 70, 85}) add(split_bloom_rows(data.labels, times, from / 100.0, (from + 15) / 100.0));
  }
  if (!folds.empty()) return folds;
  for (const double from : {0.0, 0.25, 0.5, 0.75}) add(split_bloom_rows(data.labels, {}, from, from + 0.25));
  return folds;
}

// Among rows that have the feature: how often a small tree on it alone is right, and how often the commonest grade is.
std::pair<double, double> lone_feature_accuracy(const std::vector<BloomFold>& folds, std::size_t feature) {
  Column by_tree;
  Column by_commonest;
  for (const auto& [train, held_out] : folds) {
    const auto tree = tabular::grow_tree(train.with_columns({feature}), {.depth = 6}).tree;
    const auto commonest = static_cast<int>(tabular::largest(train.class_shares()));
    for (std::size_t row = 0; row < held_out.rows(); ++row) {
      const double value = held_out.columns[feature][row];
      if (is_blank(value)) continue;
      const auto shares = tree.leaf(0, {&value, 1});
      by_tree.push_back(std::ranges::max_element(shares) - shares.begin() == held_out.labels[row] ? 1 : 0);
      by_commonest.push_back(commonest == held_out.labels[row] ? 1 : 0);
    }
  }
  if (by_tree.size() < bloom_least_rows / 2) return {blank, blank};
  return {tabular::mean(by_tree), tabular::mean(by_commonest)};
}

void warn_of_giveaways(const std::vector<BloomFold>& folds, BloomModel& model) {
  for (std::size_t feature = 0; feature < model.features.size(); ++feature) {
    const auto [alone, commonest] = lone_feature_accuracy(folds, feature);
    const bool gives_away = alone >= 0.9 && 1 - alone < 0.2 * (1 - commonest);
    if (!gives_away) continue;
    model.warnings.push_back(fmt::format(
        "\"{}\" all but gives away the target: alone it gets {:.1f}% of unseen rows right. If the grade is worked out "
        "from it, this is a leak and the figures say nothing about forecasting. Leave it out, or predict a later "
        "sample's grade",
        printable(model.features[feature]), 100 * alone));
  }
}

// Lab records often lack values that training rows always had. Copies of rows with cells blanked teach the trees
// what to do then; otherwise they would send a blank down an arbitrary branch.
Dataset with_blanked_copies(Dataset data, std::uint64_t seed) {
  SeededRandom random(seed);
  const auto rows = data.rows();
  const auto copies = std::max(rows / 5, std::min<std::size_t>(rows, 1000));
  for (std::size_t copy = 0; copy < copies; ++copy) {
    const auto row = copy * rows / copies;
    data.labels.push_back(data.labels[row]);
    for (auto& column : data.columns) column.push_back(random.chance(0.4) ? blank : column[row]);
  }
  return data;
}

// Every count up to 16, then ever wider steps.
Indices feature_counts_to_try(std::size_t features) {
  Indices counts;
  for (std::size_t count = 1; count < features; count += count < 16 ? 1 : count / 2) counts.push_back(count);
  counts.push_back(features);
  return counts;
}

double child_weight_for(std::size_t rows) { return std::clamp(static_cast<double>(rows) / 1000, 1.0, 20.0); }

Result<> search_feature_count(const std::vector<BloomFold>& folds, const Training& training, BloomModel& model) {
  model.counts_tried = feature_counts_to_try(model.features.size());
  for (const auto count : model.counts_tried) {
    const auto features = pick(model.ranking, tabular::first_indices(count));
    Column areas;
    for (const auto& [train, held_out] : folds) {
      const BoostSettings quick{.rounds = 12,
                                .depth = 4,
                                .rate = 0.6,
                                .min_child_weight = child_weight_for(train.rows()),
                                .seed = training.seed,
                                .bins = bloom_bins};
      auto trees = PONDWATCH_TRY(tabular::boost(train.with_columns(features), quick)).trees;
      trees.renumber(features);
      tabular::Probabilities probabilities;
      for (std::size_t row = 0; row < held_out.rows(); ++row) {
        const auto values = tabular::row_of(held_out.columns, row);
        probabilities.push_back(tabular::boosted_probabilities(trees, model.grades.size(), values));
      }
      areas.push_back(area_under(roc_curve(tabular::micro_cases(probabilities, held_out.labels))));
    }
    model.auc_by_count.push_back(tabular::mean(areas));
    training.report("feature count", model.auc_by_count.size(), model.counts_tried.size());
  }
  model.kept = model.counts_tried[tabular::largest(model.auc_by_count)];
  return {};
}

// The depth and number of rounds with the least cross-entropy on validation rows.
Result<BoostSettings> tune_boosting(std::span<const BloomFold> folds, const Indices& features,
                                    const Training& training) {
  if (folds.back().held_out.rows() >= 1000) folds = folds.last(1);
  const int depths[] = {3, 5};
  BoostSettings best;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < std::size(depths); ++i) {
    BoostSettings settings{.rounds = 150,
                           .depth = depths[i],
                           .rate = 0.1,
                           .min_child_weight = child_weight_for(folds.back().train.rows()),
                           .row_share = 0.8,
                           .seed = training.seed,
                           .bins = bloom_bins};
    if (features.size() >= 8) settings.column_share = 0.7;
    Column losses(settings.rounds);
    for (const auto& [train, held_out] : folds) {
      const auto rows = with_blanked_copies(train.with_columns(features), training.seed);
      const auto trees = PONDWATCH_TRY(tabular::boost(rows, settings)).trees;
      const auto own = tabular::loss_by_round(trees, held_out.with_columns(features));
      std::ranges::transform(losses, own, losses.begin(), std::plus{});
    }
    const auto round = tabular::smallest(losses);
    settings.rounds = static_cast<int>(round) + 1;
    if (i == 0 || losses[round] < least) {
      least = losses[round];
      best = settings;
    }
    training.report("tree depth", i + 1, std::size(depths));
  }
  return best;
}

}  // namespace

Result<BloomModel> train_bloom(const BloomTable& table, const Training& training, std::optional<std::size_t> keep) {
  BloomModel model;
  const auto data = PONDWATCH_TRY(prepare_bloom_data(table, training.published, model));
  if (keep && (*keep < 1 || *keep > model.features.size())) {
    return bad_input("--keep must be from 1 to {}, the number of usable features", model.features.size());
  }
  const auto folds = make_bloom_folds(data, table.times);
  warn_of_giveaways(folds, model);
  rank_bloom_features(data, training, model);
  PONDWATCH_TRY(search_feature_count(folds, training, model));
  model.kept = keep.value_or(model.kept);

  const auto features = model.kept_features();
  BoostSettings settings{.seed = training.seed};
  if (!training.published) settings = PONDWATCH_TRY(tune_boosting(folds, features, training));
  const auto rows = training.published ? data : with_blanked_copies(data, training.seed);
  model.boosted = PONDWATCH_TRY(tabular::boost(rows.with_columns(features), settings, training.progress)).trees;
  model.boosted.renumber(features);

  model.with_all_features = model.boosted;
  if (model.kept < model.features.size()) model.with_all_features = PONDWATCH_TRY(tabular::boost(rows, settings)).trees;
  model.single_tree =
      tabular::grow_tree(data, {.depth = 6, .leaf_rows = std::clamp<std::size_t>(data.rows() / 200, 2, 50)}).tree;
  model.grade_shares = data.class_shares();
  return model;
}

}  // namespace pondwatch::planning
