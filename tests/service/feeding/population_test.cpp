#include <gmock/gmock.h>

#include "tests/service/feeding/fed_pond.hpp"

namespace pondwatch::test {
namespace {

TEST(Population, ACountMovesTheRationBiomassAndSurvivalAndLeavesTheBook) {
  FedPond pond;
  pond.stock();
  pond.next_command();
  pond.enter(record::Tray{5});
  pond.run_for(3h);
  const auto counted_at = pond.now.wall;
  EXPECT_THAT(pond.receipt(record::Population{70'000, "cast_net"}), testing::HasSubstr("holds 70,000 animals"));
  EXPECT_EQ(pond.next_command().amount_g, 15'750);
  pond.enter(record::Mortality{1000});
  const auto crop = pond.crop();
  EXPECT_EQ(crop.count, 69'000);
  EXPECT_EQ(crop.book_count, 99'000);
  EXPECT_EQ(crop.count_source, "population");
  EXPECT_EQ(crop.counted_at, counted_at);
  EXPECT_EQ(crop.survival_pct, 69);
  EXPECT_EQ(crop.biomass_kg, 690);
}

TEST(Population, ADoubtfulCountChangesNoMealUntilItIsAnswered) {
  FedPond pond;
  pond.stock();
  for (const double count : {0.0, 70.0, 7000.0, 700'000.0}) {
    EXPECT_EQ(pond.send({.id = fmt::format("{}", count), .body = record::Population{count}}).stored.verdict,
              Verdict::questioned);
  }
  EXPECT_EQ(pond.next_command().amount_g, 22'500);
  EXPECT_EQ(pond.condition("questioned").level, Level::medium);
  pond.correct("7000", record::Population{7000}, true);
  EXPECT_EQ(pond.next_command().amount_g, 1575);
}

TEST(Population, FollowsTheSurvivalCurveFromTheLastCountAndTheHarvestScoresEach) {
  FedPond pond(FedPond::twice_a_day, "[species.whiteleg_shrimp]\nsurvival = [[10, 90], [30, 80], [50, 60]]");
  pond.stock();
  pond.run_for(5 * 24h);
  EXPECT_EQ(pond.crop().count, 95'000);
  EXPECT_EQ(pond.crop().count_source, "curve");
  EXPECT_EQ(pond.next_command().inputs.value().count, 95'000);
  pond.run_for(25 * 24h);
  pond.enter(record::Population{64'000});
  EXPECT_EQ(pond.crop().count_source, "population");
  pond.run_for(30 * 24h);
  EXPECT_EQ(pond.crop().count, 48'000);
  EXPECT_EQ(pond.enter(record::Harvest{800, 20, true}), Verdict::accepted);
  const auto crop = pond.crop();
  EXPECT_EQ(crop.survival_pct, 40);
  std::vector<std::pair<std::string_view, long>> errors;
  errors.reserve(crop.estimates.size());
  for (const auto& estimate : crop.estimates)
    errors.emplace_back(estimate.source, std::lround(estimate.error_pct.value()));
  EXPECT_THAT(errors, testing::ElementsAre(testing::Pair("book", 150), testing::Pair("population", 60),
                                           testing::Pair("curve", 20)));
}

TEST(Population, ALaterCurveNeverPutsAStoredHarvestInDoubt) {
  FedPond pond;
  pond.stock();
  pond.run_for(10 * 24h);
  EXPECT_EQ(pond.enter(record::Harvest{1200, 12, true}), Verdict::accepted);
  pond.restart(FedPond::twice_a_day, "[species.whiteleg_shrimp]\nsurvival = [[10, 30]]");
  EXPECT_TRUE(pond.records->dry());
}

TEST(Population, ACurveThatCannotBeMeantIsRefused) {
  for (const auto* rows : {"[[30, 0.86], [60, 0.7]]", "[[30, 70], [60, 86]]", "[[60, 86], [30, 70]]", "[[30, 120]]"}) {
    EXPECT_THAT([&] { FedPond pond(fmt::format("{}survival = {}", FedPond::twice_a_day, rows)); },
                testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("% alive")));
  }
}

}  // namespace
}  // namespace pondwatch::test
