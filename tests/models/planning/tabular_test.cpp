#include <gmock/gmock.h>

#include "models/common/confusion.hpp"
#include "models/tabular/backprop.hpp"
#include "models/tabular/boosting.hpp"
#include "models/tabular/c45.hpp"
#include "models/tabular/elm.hpp"
#include "models/tabular/forest.hpp"
#include "models/tabular/grey_model.hpp"
#include "models/tabular/naive_bayes.hpp"
#include "models/tabular/statistics.hpp"
#include "tests/golden/arrays.hpp"
#include "tests/support/support.hpp"

namespace pondwatch::tabular {
namespace {

using test::must;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

// From tests/golden/make_tabular_references.py.
const Column& reference(const std::string& name) {
  static const auto all = read_arrays("tests/golden/tabular.txt");
  return all.arrays.at(name);
}

std::vector<Column> reference_runs(const std::string& name, std::ptrdiff_t length) {
  std::vector<Column> runs;
  const auto& values = reference(name);
  for (auto at = values.begin(); at != values.end(); at += length) runs.emplace_back(at, at + length);
  return runs;
}

Dataset reference_data() { return {reference_runs("x", 240), {reference("y").begin(), reference("y").end()}, 3}; }

TEST(Forest, OneTreeMatchesScikitLearn) {
  const auto data = reference_data();
  const auto grown = grow_tree(data, {3, 12});
  EXPECT_THAT(grown.importance, Pointwise(DoubleNear(1e-8), reference("tree_importance")));
  const auto expected = reference_runs("tree_shares", 3);
  for (std::size_t row = 0; row < expected.size(); ++row) {
    const auto shares = grown.tree.leaf(0, row_of(data.columns, row));
    EXPECT_THAT(Column(shares.begin(), shares.end()), Pointwise(DoubleNear(1e-6), expected[row]));
  }
}

TEST(Forest, ImportanceAndCorrelationMatchScikitLearn) {
  const auto data = reference_data();
  EXPECT_THAT(forest_importance(data, {.trees = 600}), Pointwise(DoubleNear(0.01), reference("forest_importance")));
  for (std::size_t i = 0; i < data.columns.size(); ++i) {
    EXPECT_NEAR(pearson(data.columns[i], reference("y")), reference("pearson")[i], 1e-8);
  }
}

TEST(C45, MatchesTheWeatherExample) {
  // Quinlan's fourteen days of golf: high humidity gains 0.152 bits and wind 0.048, for ratios of 0.152 and 0.049.
  const std::vector play{0, 0, 1, 1, 1, 0, 1, 0, 1, 1, 1, 1, 1, 0};
  const auto humid = gain_ratio(Column{1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 1}, play, 2);
  const auto windy = gain_ratio(Column{0, 1, 0, 0, 0, 1, 1, 0, 0, 0, 1, 1, 0, 1}, play, 2);
  EXPECT_THAT((Column{humid.gain, humid.ratio, windy.gain, windy.ratio}),
              Pointwise(DoubleNear(5e-4), Column{0.152, 0.152, 0.048, 0.049}));
}

TEST(C45, MatchesScikitLearnsEntropyStumps) {
  const auto data = reference_data();
  for (std::size_t i = 0; i < data.columns.size(); ++i) {
    const auto found = gain_ratio(data.columns[i], data.labels, 3);
    EXPECT_NEAR(found.gain, reference("gains")[i], 1e-8);
    EXPECT_NEAR(found.ratio, reference("gain_ratios")[i], 1e-8);
  }
}

TEST(C45, BlanksScaleTheGainAndFormABranch) {
  // One bit on half of the rows, over the 1.5 bits of branches that hold 1/4, 1/4 and 1/2.
  const auto found = gain_ratio(Column{1, 1, 2, 2, blank, blank, blank, blank}, std::vector{0, 0, 1, 1, 0, 1, 0, 1}, 2);
  EXPECT_DOUBLE_EQ(found.gain, 0.5);
  EXPECT_DOUBLE_EQ(found.ratio, 1.0 / 3);
  EXPECT_EQ(gain_ratio(Column{4, 4, 4, 4}, std::vector{0, 0, 1, 1}, 2).ratio, 0);
}

TEST(Boosting, StoredTreesGiveXgboostsOwnOutput) {
  for (const int classes : {2, 3}) {
    auto data = reference_data();
    data.classes = classes;
    for (int& label : data.labels) label %= classes;
    SeededRandom random(classes);
    for (auto& column : data.columns) {
      for (double& value : column) value = random.uniform() < 0.2 ? blank : value;
    }
    const auto boosted = must(boost(data, {.rounds = 15, .row_share = 0.8}, {}, true));
    ModelPayload payload;
    boosted.trees.write(payload, "trees");
    const auto trees = must(Trees::read(payload, "trees", 5, 1));
    ASSERT_EQ(boosted.own.size(), data.rows());
    for (std::size_t row = 0; row < data.rows(); ++row) {
      ASSERT_THAT(boosted_probabilities(trees, classes, row_of(data.columns, row)),
                  Pointwise(DoubleNear(1e-5), boosted.own[row]));
    }
  }
}

TEST(Trees, DamagedOnesAreRefused) {
  const auto read = [](const Column& nodes, const Column& thresholds, const Column& leaves) {
    const ModelPayload payload{{{"t.nodes", nodes}, {"t.thresholds", thresholds}, {"t.leaves", leaves}}};
    return Trees::read(payload, "t", 2, 1).has_value();
  };
  EXPECT_TRUE(read({3, -1, -1}, {0.5}, {1, 2}));
  EXPECT_FALSE(read({3, -1}, {0.5}, {1}));
  EXPECT_FALSE(read({4, -1, -1}, {0.5}, {1, 2}));
  EXPECT_FALSE(read({blank, -1, -1}, {0.5}, {1, 2}));
  EXPECT_FALSE(read({3, -1, -1}, {0.5}, {1}));
  EXPECT_FALSE(read({}, {}, {}));
}

TEST(Metrics, MatchScikitLearn) {
  const std::vector<int> labels(reference("score_labels").begin(), reference("score_labels").end());
  const auto shares = reference_runs("score_shares", 3);
  Confusion confusion(3);
  for (std::size_t row = 0; row < labels.size(); ++row) confusion.add(labels[row], largest(shares[row]));
  EXPECT_NEAR(confusion.accuracy(), reference("accuracy")[0], 1e-8);
  EXPECT_NEAR(confusion.macro_f1(), reference("macro_f1")[0], 1e-8);
  EXPECT_NEAR(area_under(roc_curve(micro_cases(shares, labels))), reference("micro_auc")[0], 1e-8);
  for (int label = 0; label < 3; ++label) {
    EXPECT_NEAR(confusion.precision(label), reference("precision")[label], 1e-8);
    EXPECT_NEAR(confusion.recall(label), reference("recall")[label], 1e-8);
    EXPECT_NEAR(area_under(roc_curve(class_cases(shares, labels, label, label))), reference("class_auc")[label], 1e-8);
  }
}

TEST(NaiveBayes, MatchesScikitLearn) {
  const auto data = reference_data();
  const auto bins = [&](std::size_t row) {
    std::vector<int> found;
    for (const double value : row_of(data.columns, row)) found.push_back(value < -0.5 ? 0 : value < 0.5 ? 1 : 2);
    return found;
  };
  NaiveBayes bayes(5, 3, 3);
  for (std::size_t row = 0; row < data.rows(); ++row) bayes.learn(bins(row), data.labels[row]);
  const auto expected = reference_runs("bayes_shares", 3);
  for (std::size_t row = 0; row < expected.size(); ++row) {
    EXPECT_THAT(bayes.probabilities(bins(row)), Pointwise(DoubleNear(1e-8), expected[row]));
  }
}

ElmExamples reference_examples(const Indices& rows) {
  const auto inputs = pick(reference_runs("elm_x", 6), rows);
  return {[inputs](std::size_t row, std::span<float> input) { std::ranges::copy(inputs[row], input.begin()); },
          pick(reference("elm_y"), rows), Column(rows.size(), 1)};
}

Elm reference_machine() { return {6, {reference("elm_weights").begin(), reference("elm_weights").end()}}; }

TEST(Elm, SolutionsMatchNumPy) {
  for (const std::size_t count : {8, 30}) {
    const auto found = reference_machine().solve(reference_examples(first_indices(count)), Column{0, 0.5});
    EXPECT_THAT(found[0], Pointwise(DoubleNear(1e-3), reference("elm_pinv_" + std::to_string(count))));
    EXPECT_THAT(found[1], Pointwise(DoubleNear(1e-6), reference("elm_ridge_" + std::to_string(count))));
  }
}

TEST(Elm, AWeightCountsAsRepeatedRows) {
  Indices repeated;  // Longer than one block.
  for (std::size_t row = 0; row < 800; ++row) repeated.push_back(row % 8);
  auto weighted = reference_examples(first_indices(8));
  weighted.weights.assign(8, 100);
  EXPECT_THAT(reference_machine().solve(weighted, Column{1})[0],
              Pointwise(DoubleNear(1e-4), reference_machine().solve(reference_examples(repeated), Column{1})[0]));
}

TEST(GreyModel, MatchesNumPy) {
  const auto grey = GreyModel::fit(reference("grey_series")).value();
  for (std::size_t step = 0; step < 9; ++step) EXPECT_NEAR(grey.at(step), reference("grey_values")[step], 1e-6);
  EXPECT_DOUBLE_EQ(GreyModel::fit(Column{5, 5, 5, 5})->at(4), 5);
  EXPECT_FALSE(GreyModel::fit(Column{1, 2, 3}));
}

TEST(Backprop, SlopesMatchFiniteDifferences) {
  SeededRandom random(1);
  const auto network = BackpropNetwork::random(3, 5, random);
  const Column input{0.3, -0.8, 0.5};
  Column slopes(network.weights.size());
  network.output(input, slopes);
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    auto up = network;
    auto down = network;
    up.weights[i] += 1e-5;
    down.weights[i] -= 1e-5;
    EXPECT_NEAR(slopes[i], (up.output(input) - down.output(input)) / 2e-5, 1e-9);
  }
}

TEST(Backprop, LearnsExclusiveOrAndStopsAtTheGoal) {
  SeededRandom random(1);
  auto network = BackpropNetwork::random(2, 6, random);
  const std::vector<Column> inputs{{-1, -1}, {-1, 1}, {1, -1}, {1, 1}};
  const Column targets{0.1, 0.9, 0.9, 0.1};
  EXPECT_LT(network.train(inputs, targets, {.epochs = 5000}, random), 5000);
  for (std::size_t i = 0; i < 4; ++i) EXPECT_NEAR(network.output(inputs[i]), targets[i], 0.03);
}

TEST(Backprop, BisectionKeepsTheHalfOfTheBetterEnd) {
  const auto tried = [](int low, int high, double best) {
    std::vector<int> sizes;
    for (const auto& trial : bisect_size(low, high, [&](int size) { return std::abs(size - best); })) {
      sizes.push_back(trial.size);
    }
    return sizes;
  };
  EXPECT_THAT(tried(3, 10, 8.9), ElementsAre(3, 10, 6, 8, 9));
  EXPECT_THAT(tried(3, 10, 3), ElementsAre(3, 10, 6, 4));
  EXPECT_THAT(tried(5, 5, 3), ElementsAre(5));
}

}  // namespace
}  // namespace pondwatch::tabular
