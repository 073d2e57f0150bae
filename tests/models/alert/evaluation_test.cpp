#include "models/alert/evaluation.hpp"

#include <gtest/gtest.h>

#include "models/alert/model.hpp"
#include "proto/types/warning.hpp"
#include "service/workbench/tables/water_log.hpp"
#include "tests/models/alert/ponds.hpp"

namespace pondwatch::test {
namespace {

// Says "no change", and is sure of severe water during the given hours.
class ScriptedForecaster final : public WaterForecaster {
 public:
  explicit ScriptedForecaster(std::vector<std::pair<double, double>> spells) : spells_(std::move(spells)) {}

  [[nodiscard]] std::string name() const override { return "scripted"; }
  [[nodiscard]] double warning_threshold(Quantity, Sensitivity) const override { return 0.5; }
  [[nodiscard]] Prediction predict(const ForecastInput& input) const override {
    const double hours = to_hours(input.time - first_midnight);
    const bool sure =
        std::ranges::any_of(spells_, [&](auto spell) { return hours >= spell.first && hours < spell.second; });
    Prediction prediction{Forecast{}, Outlook{3, 2.5, 7, input.time, {}}, {}};
    prediction.forecast->levels[Quantity::oxygen] =
        input.bands[Quantity::oxygen].level(*input.current[Quantity::oxygen]);
    prediction.risks[Quantity::oxygen] = Risk{sure ? 1. : 0.};
    return prediction;
  }

 private:
  std::vector<std::pair<double, double>> spells_;
};

TEST(AlertEvaluation, CountsTimelyEarlyLateAndFalseWarnings) {
  const auto pond = oxygen_series(
      [](double hours) { return hours > 24 && std::fmod(hours, 24) >= 4 && std::fmod(hours, 24) < 6 ? 2. : 6.; }, 96h);
  const auto evaluation = alert::evaluate(ScriptedForecaster({{27, 28}, {36, 37}, {48, 52}, {75.7, 76}}), pond);
  const auto& score = evaluation.quantities[Quantity::oxygen];
  EXPECT_EQ(score.normal().episodes, 3);
  EXPECT_EQ(score.normal().warnings, 4);
  EXPECT_EQ(score.normal().warned, 1);
  EXPECT_EQ(score.normal().forewarned, 2);
  EXPECT_EQ(score.normal().false_warnings, 2);  // At noon, and the one four hours early.
  // Each episode has 8 severe readings, and 4 before it that "no change" misses.
  EXPECT_EQ(score.levels.confusion.counts.back(), (std::vector<double>{0, 12, 0, 0, 24}));
  EXPECT_EQ(score.levels.confusion.counts, score.no_change().levels.confusion.counts);
  EXPECT_EQ(evaluation.night.error.count, 3);
  EXPECT_DOUBLE_EQ(*evaluation.night.error.mean(), 1);
  EXPECT_DOUBLE_EQ(*evaluation.night.last_night_error.mean(), 4. / 3);  // The first night follows a calm one.
  EXPECT_DOUBLE_EQ(*evaluation.night.in_range.mean(), 0);
}

TEST(AlertEvaluation, AMissingForecastCountsAsWrong) {
  alert::LevelScore score;
  score.add(Level::none, Level::none);
  score.add(Level::none, Level::unknown);
  EXPECT_DOUBLE_EQ(*score.accuracy(), 0.5);
  EXPECT_DOUBLE_EQ(*score.f1(), 2. / 3);
}

WarningLatch::Measured oxygen_at(double value) {
  return measure_for_warning(Quantity::oxygen, bands_of("nile_tilapia")[Quantity::oxygen], value);
}

TEST(WarningLatch, RaisesAtOnceAndClearsOnlyAfterCalm) {
  WarningLatch latch;
  EXPECT_FALSE(latch.update(0.7, 0.6, oxygen_at(6), 1min));
  EXPECT_TRUE(WarningLatch().update(0.85, 0.6, oxygen_at(6), 1min));
  EXPECT_TRUE(latch.update(0.6, 0.6, oxygen_at(3.8), 2min));
  EXPECT_TRUE(latch.update(0.58, 0.6, oxygen_at(3.8), 60min));
  EXPECT_TRUE(latch.update(0.1, 0.6, oxygen_at(3.8), 62min));
  EXPECT_TRUE(latch.update(0.1, 0.6, oxygen_at(3.8), 80min));
  EXPECT_FALSE(latch.update(0.1, 0.6, oxygen_at(3.8), 82min));
}

TEST(WarningLatch, EndsWhenItComesTrueAndIsQuietUntilTheRecoveryTurnsBack) {
  WarningLatch latch;
  EXPECT_TRUE(latch.update(0.9, 0.6, oxygen_at(3.5), 0min));
  EXPECT_FALSE(latch.update(0.9, 0.6, oxygen_at(2.5), 2min));
  for (const double oxygen : {3.1, 3.4, 3.3, 3.9, 3.7}) EXPECT_FALSE(latch.update(0.9, 0.6, oxygen_at(oxygen), 4min));
  EXPECT_TRUE(latch.update(0.9, 0.6, oxygen_at(3.5), 6min));
}

alert::Evaluation builtin_on_oxygen_of(const Path& file, std::string_view zone) {
  ReadOptions options;
  options.timezone = zone;
  const auto water = must(read_water_log(file, options));
  alert::WaterSeries pond{file.stem(), water.zone, bands_of("nile_tilapia"), {}};
  pond.add_readings(screened(water.rows.all()));
  pond.points[Quantity::temperature].clear();
  pond.points[Quantity::ph].clear();
  return alert::evaluate(*must(builtin_alert_model()), pond);
}

TEST(BuiltinOnRealData, KeepsItsScoresOnPondsItNeverSaw) {
  PONDWATCH_NEED_DATA("ponds/test");
  alert::Evaluation all;
  for (const auto& file : std::filesystem::directory_iterator(data_path("ponds/test")))
    all += builtin_on_oxygen_of(file, "Asia/Kolkata");
  const auto& oxygen = all.quantities[Quantity::oxygen];
  EXPECT_GE(*oxygen.levels.f1(), 0.83);
  EXPECT_GT(oxygen.normal().warned, oxygen.threshold().warnings.warned);
  EXPECT_LE(*oxygen.normal().false_per_week(), 1);
  EXPECT_LE(*all.night.error.mean(), 0.89);
  EXPECT_NEAR(*all.night.in_range.mean(), 0.8, 0.05);
}

TEST(BuiltinOnRealData, StaysQuietOnAHealthyPond) {
  PONDWATCH_NEED_DATA("ponds/healthy_saline_pond.csv");
  const auto evaluation = builtin_on_oxygen_of(data_path("ponds/healthy_saline_pond.csv"), "Asia/Shanghai");
  EXPECT_GT(evaluation.quantities[Quantity::oxygen].levels.total(), 5000);
  EXPECT_LE(evaluation.quantities[Quantity::oxygen].normal().warnings, 1);
}

TEST(BuiltinOnRealData, BeatsNoChangeOnAnEstuaryItNeverSaw) {
  PONDWATCH_NEED_DATA("estuaries/cat_point_2012_2013.csv");
  const auto oxygen =
      builtin_on_oxygen_of(data_path("estuaries/cat_point_2012_2013.csv"), "").quantities[Quantity::oxygen];
  EXPECT_GT(*oxygen.levels.f1(), *oxygen.no_change().levels.f1());
}

}  // namespace
}  // namespace pondwatch::test
