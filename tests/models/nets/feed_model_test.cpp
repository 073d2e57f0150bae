#include <gmock/gmock.h>

#include <cmath>

#include "models/feed/scoring.hpp"
#include "proto/base/random.hpp"
#include "tests/models/nets/feed_fixture.hpp"

namespace pondwatch {
namespace {

TEST(FeedModel, ANewPondStartsNearItsTable) {
  for (const double weight_g : {0.5, 3.0, 10.0, 400.0}) {
    for (const int rows : {1, 2, 30}) {
      auto meals = steady_meals(rows, 0, 12h, 20'000);
      for (auto& meal : meals) meal = {meal.time, 1e5, weight_g, 28, 6, meal.table_g, std::nullopt};
      EXPECT_NEAR(last_prediction(meals), 20'000, 1000) << weight_g << " g, " << rows << " rows";
    }
  }
}

TEST(FeedModel, SaysNothingWithoutEvidenceOrTable) {
  EXPECT_EQ(last_prediction(steady_meals(1, 500)), -1);
  EXPECT_EQ(last_prediction(steady_meals(9, 0)), -1);
  EXPECT_NEAR(last_prediction(steady_meals(2, 500)), 500, 50);
}

TEST(FeedModel, ALogIsPredictedHoweverLongAgoItsLastFedRowWas) {
  auto meals = steady_meals(feed_history_rows + 20, 500, 6h);
  for (auto& meal : std::span(meals).subspan(10)) meal.feed_g.reset();
  const auto predictions = predict_meals(*test::must(builtin_feed_model()), meals);
  EXPECT_FALSE(predictions.front());
  EXPECT_NEAR(predictions.back().value_or(-1), 500, 50);
}

TEST(FeedModel, KeepsASteadyAmountAtAnyScale) {
  for (const double feed_g : {3.0, 4e4, 2e6})
    EXPECT_NEAR(last_prediction(steady_meals(20, feed_g)), feed_g, feed_g / 100);
}

TEST(FeedModel, FollowsWhatWasEatenRatherThanTheTable) {
  EXPECT_NEAR(last_prediction(steady_meals(8, 14'000, 12h, 20'000)), 14'000, 700);
  EXPECT_NEAR(last_prediction(steady_meals(8, 24'000, 12h, 20'000)), 24'000, 1200);
}

TEST(FeedModel, OneCorrectionMovesTheNextMeal) {
  auto meals = steady_meals(10, 0, 12h, 20'000);
  for (auto& meal : meals) meal.feed_g.reset();
  meals[8].feed_g = 14'000;
  EXPECT_LT(last_prediction(meals), 18'000);
  EXPECT_GT(last_prediction(meals), 13'000);
}

TEST(FeedModel, OldEvidenceFadesToTheTable) {
  auto meals = steady_meals(80, 12'000, 12h, 20'000);
  for (auto& meal : std::span(meals).subspan(20)) meal.feed_g.reset();
  EXPECT_NEAR(last_prediction(meals), 20'000, 1000);
}

TEST(FeedModel, FollowsGrowth) {
  auto meals = steady_meals(30, 0);
  for (std::size_t day = 0; day < meals.size(); ++day) {
    meals[day].mean_weight_g = 5 * std::pow(1.03, day);
    meals[day].feed_g = 8000 * std::pow(meals[day].mean_weight_g, 0.7);
  }
  EXPECT_GT(last_prediction(meals), *meals[28].feed_g);
  EXPECT_NEAR(last_prediction(meals), *meals[29].feed_g, *meals[29].feed_g * 0.02);
}

TEST(FeedModel, APartialHarvestCutsTheNextMealInProportion) {
  for (const auto table_g : {std::optional<double>{}, std::optional(20'000.0)}) {
    auto meals = steady_meals(20, 18'000, 12h, table_g);
    const double before = last_prediction(meals);
    meals.back().count *= 0.7;
    if (table_g) *meals.back().table_g *= 0.7;
    EXPECT_NEAR(last_prediction(meals) / before, 0.7, 0.005);
  }
}

TEST(FeedModel, MealsCutForOxygenDoNotDragLaterOnesDown) {
  for (const auto table_g : {std::optional<double>{}, std::optional(20'000.0)}) {
    auto meals = steady_meals(24, 20'000, 12h, table_g);
    for (auto& meal : std::span(meals).subspan(17, 6)) meal = {meal.time, 1e5, 10, 28, 3.4, table_g, 10'000};
    EXPECT_NEAR(last_prediction(meals), 20'000, 1000);
  }
}

TEST(FeedModel, ExpectsLessInPoorWater) {
  auto meals = steady_meals(20, 20'000, 12h);
  for (std::size_t row = 0; row < meals.size(); ++row) *meals[row].feed_g += static_cast<double>(row % 3) * 200;
  const double usual = last_prediction(meals);
  meals.back().do_mg_l = 3;
  EXPECT_LT(last_prediction(meals), usual * 0.9);
  meals.back() = {meals.back().time, 1e5, 10, 23, 6};
  EXPECT_LT(last_prediction(meals), usual * 0.97);
}

TEST(FeedModel, FastsAndMissingValuesAreNotAppetite) {
  auto meals = steady_meals(20, 20'000);
  meals[18].feed_g = 0;
  meals[17].feed_g.reset();
  meals[16].mean_weight_g = 0;
  meals.back() = {.time = meals.back().time};
  EXPECT_NEAR(last_prediction(meals), 20'000, 600);
}

TEST(FeedModel, EachMealOfTheDayHasItsOwnSize) {
  auto meals = steady_meals(30, 0, 8h);
  const std::vector<double> sizes{100, 900, 0};
  for (std::size_t row = 0; row < meals.size(); ++row) {
    meals[row].time += static_cast<int>(row % 5) * 10min;
    meals[row].feed_g = sizes[row % 3];
  }
  for (; meals.size() > 27; meals.pop_back()) EXPECT_NEAR(last_prediction(meals), *meals.back().feed_g, 20);
}

std::vector<Intake> disorderly_meals(SeededRandom& random) {
  const auto wild = [&] { return random.below(5) == 0 ? 0 : std::pow(10, random.uniform(-3, 12)); };
  const auto sometimes = [&](double value) { return random.below(4) == 0 ? std::nullopt : std::optional(value); };
  std::vector<Intake> meals;
  Time time = first_feed_time;
  for (int row = 0; row < 60; ++row) {
    time += static_cast<int>(random.below(4) * random.below(900)) * 1min;
    meals.push_back({time, wild(), wild(), sometimes(random.uniform(-2, 45)), sometimes(random.uniform(0, 20)),
                     sometimes(wild()), sometimes(wild())});
  }
  return meals;
}

TEST(FeedModel, AnyLogGivesFiniteAmountsThatIgnoreOwnAndLaterOutcomes) {
  const auto model = test::must(builtin_feed_model());
  SeededRandom random(3);
  for (int round = 0; round < 30; ++round) {
    auto meals = disorderly_meals(random);
    const auto predictions = predict_meals(*model, meals);
    ASSERT_TRUE(predictions.back());
    for (const auto& grams : predictions) ASSERT_TRUE(!grams || (std::isfinite(*grams) && *grams > 0));
    const std::size_t row = random.below(meals.size());
    for (auto& meal : meals) {
      if (meal.time >= meals[row].time) meal.feed_g = 12345;
    }
    EXPECT_EQ(model->predict(meals, meals[row]), predictions[row]);
  }
}

TEST(FeedModel, RefusesAFileWhoseContentsDoNotFit) {
  const auto refusal = [](const auto& edit) {
    auto file = test::must(builtin_feed_model_file());
    edit(file);
    const auto model = open_feed_model(file);
    return model ? "" : model.error().message;
  };
  EXPECT_THAT(refusal([](ModelFile& file) { file.payload.arrays["network1.weights"].back() += 1; }),
              testing::HasSubstr("when saved"));
  EXPECT_THAT(refusal([](ModelFile& file) { file.payload.set_number("network2.steps", 9); }),
              testing::HasSubstr("takes 9 x 6"));
  EXPECT_THAT(refusal([](ModelFile& file) { file.inputs.pop_back(); }), testing::HasSubstr("inputs"));
}

}  // namespace
}  // namespace pondwatch
