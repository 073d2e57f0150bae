#include "models/alert/training.hpp"

#include <gmock/gmock.h>

#include "models/alert/evaluation.hpp"
#include "models/alert/examples.hpp"
#include "models/alert/model.hpp"
#include "tests/models/alert/ponds.hpp"

namespace pondwatch::test {
namespace {
using testing::HasSubstr;

std::vector<alert::WaterSeries> swinging_pond(Millis span) { return {oxygen_series(daily_swing(2, 9), span)}; }

std::string training_refusal(const alert::WaterSeries& pond) {
  const auto trained = alert::train_alert_model({&pond, 1}, {.examples = 1000}, {});
  return !trained && trained.error().bad_input ? trained.error().message : "not refused";
}

TEST(AlertTraining, EachFormLearnsToBeatNoChange) {
  const auto ponds = swinging_pond(5 * 24h);
  for (const auto form : {alert::Form::full, alert::Form::published, alert::Form::uneven}) {
    const auto model = must(alert::train_alert_model(ponds, {.form = form, .examples = 60'000}, {})).model;
    const auto reloaded =
        must(alert::AlertModel::from_file(must(parse_model(serialise_model(model.to_file()), ModelKind::alert))));
    const auto score = alert::evaluate(*alert::make_forecaster(reloaded), oxygen_series(daily_swing(2.3, 8.5), 72h));
    const auto& oxygen = score.quantities[Quantity::oxygen];
    EXPECT_GT(*oxygen.levels.f1(), *oxygen.rules[0].levels.f1() + 0.05) << static_cast<int>(form);
  }
}

TEST(AlertTraining, RepeatsFromItsSeed) {
  const auto ponds = swinging_pond(4 * 24h);
  const auto text = [&](std::uint64_t seed) {
    return serialise_model(must(alert::train_alert_model(ponds, {.seed = seed, .examples = 1000}, {})).model.to_file());
  };
  EXPECT_EQ(text(1), text(1));
  EXPECT_NE(text(1), text(2));
}

TEST(AlertTraining, SaysWhatIsMissing) {
  EXPECT_THAT(training_refusal(oxygen_series(daily_swing(2, 9), 30h)), HasSubstr("needs 3 days of do_mg_l"));
  EXPECT_THAT(training_refusal(oxygen_series(daily_swing(2, 9), 300h, 1h)), HasSubstr("at most 30 minutes apart"));
  EXPECT_THAT(training_refusal(oxygen_series([](double) { return 0.; }, 200h)), HasSubstr("there are 0.0"));
  EXPECT_THAT(training_refusal(oxygen_series([](double) { return 6.; }, 200h)), HasSubstr("never changes"));
  const auto broken_up = [](double hours) { return std::fmod(hours, 3) < 1 ? 5 + std::sin(hours) : 0; };
  EXPECT_THAT(training_refusal(oxygen_series(broken_up, 400h)), HasSubstr("too many gaps"));
}

TEST(AlertTraining, BorrowsWhatTheDataCannotTrain) {
  const auto fallback = must(alert::AlertModel::builtin());
  const auto same = must(alert::train_alert_model(swinging_pond(4 * 24h), {.examples = 1000}, fallback));
  EXPECT_TRUE(same.model.levels[Quantity::ph] && same.model.outlook);
  EXPECT_EQ(same.notes.size(), 3);

  const auto other =
      must(alert::train_alert_model(swinging_pond(4 * 24h), {.horizon = 15, .examples = 1000}, fallback));
  EXPECT_FALSE(other.model.levels[Quantity::ph]);
  EXPECT_EQ(alert::evaluate(*alert::make_forecaster(other.model), swinging_pond(30h)).horizon_min, 30);
}

TEST(AlertTraining, ExamplesNeverHoldTheFuture) {
  const auto ponds = swinging_pond(4 * 24h);
  const alert::ExampleSource source(ponds, Quantity::oxygen, 60,
                                    [](std::size_t, alert::Tick, alert::Tick) { return true; });
  SeededRandom random(3);
  for (const auto& example : source.level_examples(500, 30, random)) {
    const auto water = source.water_at(example.draw);
    ASSERT_LE(water.past.back().tick, water.now);
    ASSERT_EQ(water.value, alert::held(ponds[0].points[Quantity::oxygen], water.now)->exact());
    ASSERT_GE(example.worst, example.now);
  }
}

TEST(AlertModelFile, RefusesWhatItCannotTrust) {
  const auto good = must(alert::AlertModel::builtin()).to_file();
  ASSERT_TRUE(alert::AlertModel::from_file(good));

  auto altered = good;
  altered.payload.arrays.at("do_mg_l.calibration")[3] += 1;
  EXPECT_FALSE(alert::AlertModel::from_file(altered));
  auto misshapen = good;
  misshapen.payload.texts.at("do_mg_l.form") = "published";
  EXPECT_THAT(alert::AlertModel::from_file(misshapen).error().message, HasSubstr("its form needs"));
  auto newer = good;
  newer.payload.set_number("layout", 2);
  EXPECT_THAT(alert::AlertModel::from_file(newer).error().message, HasSubstr("newer"));

  const TempFolder folder;
  const auto cut_short = load_alert_model(folder.write("cut.json", serialise_model(good).substr(0, 5000)));
  ASSERT_FALSE(cut_short);
  EXPECT_TRUE(cut_short.error().bad_input);
}

}  // namespace
}  // namespace pondwatch::test
