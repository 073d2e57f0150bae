#include <gtest/gtest.h>

#include "drivers/simulator/pond.hpp"
#include "models/alert/evaluation.hpp"
#include "models/alert/model.hpp"
#include "proto/base/random.hpp"
#include "tests/models/alert/ponds.hpp"

namespace pondwatch::test {
namespace {

const WaterForecaster& builtin_forecaster() {
  static const auto model = must(builtin_alert_model());
  return *model;
}

// A pond that follows a curve up to `hour`, as the daemon would hold it.
struct FollowedPond {
  FollowedPond(const Curve& curve, double hour, Millis interval = 15min, Millis known = 50h,
               Quantity quantity = Quantity::oxygen)
      : now(first_midnight + std::chrono::round<Millis>(hour * 1h)) {
    for (Millis ago{}; ago <= known; ago += interval)
      history.set(sample_end(now - ago), quantity, curve(hour - to_hours(ago)));
    current[quantity] = curve(hour);
  }

  [[nodiscard]] Prediction predict(const Bands& bands = bands_of("nile_tilapia")) const {
    return builtin_forecaster().predict(
        {history, sample_end(now), Zone{}.time_of_day(sample_end(now)), bands, current});
  }
  [[nodiscard]] testing::AssertionResult warns(const Bands& bands = bands_of("nile_tilapia"),
                                               Quantity quantity = Quantity::oxygen) const {
    const double risk = predict(bands).risks[quantity]->probability;
    return testing::AssertionResult(risk >= builtin_forecaster().warning_threshold(quantity, Sensitivity::normal))
           << "risk " << risk;
  }

  Time now;
  WaterHistory history;
  Values current;
};

TEST(BuiltinForecaster, WarnsOfTheNightlyFallAtAnyReportingRate) {
  for (const Millis interval : {2min, 6min, 15min, 30min}) {
    SCOPED_TRACE(to_minutes(interval));
    const FollowedPond falling(daily_swing(1, 12), 72.9, interval);  // 3.9 mg/L, and under 3 in 45 minutes.
    EXPECT_TRUE(falling.warns());
    EXPECT_EQ(falling.predict().forecast->level, Level::severe);
    const FollowedPond rising(daily_swing(1, 12), 81.1, interval);  // The same value in the morning.
    EXPECT_FALSE(rising.warns());
    EXPECT_EQ(rising.predict().forecast->level, Level::medium);
  }
}

TEST(BuiltinForecaster, ForecastsFromTheFirstSample) {
  const auto prediction = FollowedPond([](double) { return 8.; }, 14, 2min, 0min).predict();
  ASSERT_TRUE(prediction.forecast);
  EXPECT_FALSE(prediction.outlook);  // One reading says nothing about the night.
  EXPECT_EQ(prediction.forecast->level, Level::none);
  EXPECT_EQ(prediction.forecast->horizon_min, 60);
  EXPECT_EQ(prediction.forecast->levels[Quantity::ph], Level::unknown);
  EXPECT_FALSE(prediction.risks[Quantity::ph]);
}

TEST(BuiltinForecaster, WarnsOfAFallWithinANewFarmsFirstHour) {
  for (const double hour : {2., 14.}) {
    EXPECT_TRUE(FollowedPond([hour](double at) { return 3.7 - 1.5 * (at - hour); }, hour, 2min, 50min).warns()) << hour;
  }
}

TEST(BuiltinForecaster, GivesNoticeOfASteadyFallAtAnyHour) {
  for (const double hour : {51., 58., 62., 68.}) {
    for (const double per_hour : {0.7, 1.5, 3.}) {
      for (const Millis interval : {2min, 15min}) {
        // From 7 mg/L, and under 3 in half an hour.
        const auto fall = [=](double at) { return std::min(7., 3 + per_hour * (hour + 0.5 - at)); };
        EXPECT_TRUE(FollowedPond(fall, hour, interval).warns())
            << hour << " h, " << per_hour << " mg/L an hour, every " << to_minutes(interval);
      }
    }
  }
}

TEST(BuiltinForecaster, FollowsOtherBands) {
  const FollowedPond pond(daily_swing(3.5, 13), 73.1);  // 5.8 mg/L and falling: nothing to tilapia, much to trout.
  EXPECT_TRUE(pond.warns(bands_of("rainbow_trout")));
  EXPECT_FALSE(pond.warns(bands_of("nile_tilapia")));

  auto tolerant = bands_of("nile_tilapia");
  tolerant[Quantity::oxygen].under = Limits{2, 1.5, 0.8};
  EXPECT_EQ(FollowedPond(daily_swing(2.8, 9), 75).predict(tolerant).forecast->level, Level::none);
}

TEST(BuiltinForecaster, WarnsOfHeatColdAndPh) {
  const auto shrimp = bands_of("whiteleg_shrimp");
  const auto ramp = [](double value, double per_hour, double hour, Quantity quantity) {
    return FollowedPond([=](double at) { return value + per_hour * std::max(at - hour, -5.); }, hour, 15min, 8h,
                        quantity);
  };
  const auto hot = ramp(35.7, 0.8, 12, Quantity::temperature);
  EXPECT_TRUE(hot.warns(shrimp, Quantity::temperature));
  EXPECT_EQ(hot.predict(shrimp).risks[Quantity::temperature]->limit, 36);
  EXPECT_FALSE(hot.predict(shrimp).risks[Quantity::temperature]->under);
  EXPECT_TRUE(ramp(16.2, -0.5, 26, Quantity::temperature).warns(shrimp, Quantity::temperature));
  EXPECT_TRUE(ramp(9.45, 0.2, 12, Quantity::ph).warns(shrimp, Quantity::ph));
  EXPECT_FALSE(ramp(28, 0.5, 12, Quantity::temperature).warns(shrimp, Quantity::temperature));
  EXPECT_FALSE(hot.predict(shrimp).outlook);
}

TEST(BuiltinForecaster, GivesTheNightsMinimumAndWhenItComes) {
  const auto outlook = *FollowedPond(daily_swing(2, 10), 69).predict().outlook;
  EXPECT_NEAR(outlook.min_do_mg_l, 2, 0.6);
  EXPECT_NEAR(to_hours(outlook.at - first_midnight), 77, 2);
  ASSERT_TRUE(outlook.severe_at);
  EXPECT_NEAR(to_hours(*outlook.severe_at - first_midnight), 74.2, 2.5);

  const auto healthy = *FollowedPond(daily_swing(8, 9), 69).predict().outlook;
  EXPECT_NEAR(healthy.min_do_mg_l, 8, 0.6);
  EXPECT_FALSE(healthy.severe_at);
}

TEST(BuiltinForecaster, IgnoresDeviceResetsAndAnythingLater) {
  FollowedPond pond(daily_swing(4, 10), 69);
  const auto before = pond.predict();
  pond.history.set(sample_end(pond.now - 16h - 6min), Quantity::oxygen, 0);
  pond.history.set(sample_end(pond.now + 2min), Quantity::oxygen, 0.5);
  EXPECT_EQ(pond.predict().outlook, before.outlook);
  EXPECT_EQ(pond.predict().forecast, before.forecast);
}

TEST(BuiltinForecaster, KeepsItsPromisesOnAnyInput) {
  SeededRandom random(7);
  const auto species = species_presets();
  for (int round = 0; round < 300; ++round) {
    const auto quantity = forecast_quantities[random.below(3)];
    const double top = quantity == Quantity::ph ? 14 : 45;
    const FollowedPond pond([&](double) { return random.chance(0.1) ? 0 : random.uniform(0, top); },
                            random.uniform(60, 84), (2 + random.below(200)) * 1min, random.below(60) * 1h, quantity);
    const auto& bands = species[random.below(species.size())].bands;
    const auto prediction = pond.predict(bands);
    ASSERT_GE(prediction.forecast->levels[quantity], bands[quantity].level(*pond.current[quantity]));
    for (const double chance : {prediction.forecast->probability, prediction.risks[quantity]->probability}) {
      ASSERT_TRUE(chance >= 0 && chance <= 1) << chance;
    }
    if (const auto& outlook = prediction.outlook) {
      ASSERT_TRUE(std::ranges::is_sorted(
          std::array{0., outlook->low, outlook->min_do_mg_l, outlook->high, *pond.current[quantity]}));
      const Time now = sample_end(pond.now);
      ASSERT_TRUE(std::ranges::is_sorted(std::array{now, outlook->severe_at.value_or(now), outlook->at, now + 12h}));
    }
  }
}

TEST(BuiltinForecaster, WarnsOfSimulatedAeratorFailures) {
  const auto species = must(find_species("whiteleg_shrimp"));
  alert::WarningScore score;
  for (std::uint64_t seed = 100; seed < 114; ++seed) {
    const sim::PondSetup setup{species,
                               sim::random_traits(species, sim::PondKind::aerated, seed),
                               sim::no_events,
                               {{sim::EventKind::aerator_failure, first_midnight + 47h, 9h}},
                               first_midnight,
                               {},
                               seed};
    alert::WaterSeries pond{"sim", {}, species.bands, {}};
    pond.add_readings(sim::run_pond(setup, 60h, 6min, {6h, 18h}).readings);
    pond.points[Quantity::temperature].clear();
    pond.points[Quantity::ph].clear();
    score += alert::evaluate(builtin_forecaster(), pond).quantities[Quantity::oxygen].normal();
  }
  ASSERT_GE(score.episodes, 3);
  EXPECT_GE(score.warned, score.episodes - 1);
  EXPECT_LE(score.false_warnings, score.episodes);  // Some ponds level off just over the limit.
}

}  // namespace
}  // namespace pondwatch::test
