#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "drivers/simulator/pond.hpp"
#include "proto/types/chemistry.hpp"

namespace pondwatch::sim {
namespace {

const Time simulated_start = parse_rfc3339("2026-01-01T00:00:00Z").value();

PondSetup shrimp_setup(PondKind kind, std::uint64_t seed = 1) {
  const auto species = find_species("whiteleg_shrimp").value();
  return {species, random_traits(species, kind, seed), no_events, {}, simulated_start, {}, seed};
}

TimedValues lowest_oxygen(const PondSetup& setup, Millis span) {
  return std::ranges::min(run_pond(setup, span, 15min, {}).readings, {},
                          [](const TimedValues& reading) { return reading.values[Quantity::oxygen]; });
}

TEST(Simulator, TheSeedAloneDecidesTheWater) {
  PondModel watched(shrimp_setup(PondKind::green));
  PondModel unwatched(shrimp_setup(PondKind::green));
  PondModel other(shrimp_setup(PondKind::green, 2));
  for (auto time = simulated_start; time <= simulated_start + 48h; time += 20s) {
    watched.advance_to(time);
    watched.read();
  }
  unwatched.advance_to(watched.time());
  other.advance_to(watched.time());
  EXPECT_EQ(watched.truth(), unwatched.truth());
  EXPECT_NE(watched.truth(), other.truth());
}

TEST(Simulator, LifelessWaterSettlesAtSaturation) {
  auto setup = shrimp_setup(PondKind::aerated);
  setup.traits.photosynthesis_mg_l_h = setup.traits.respiration_mg_l_h = setup.traits.variability = 0;
  const auto water = PondModel(setup).truth();
  EXPECT_NEAR(*water[Quantity::oxygen], oxygen_saturation_mg_l(*water[Quantity::temperature], 0), 0.1);
}

TEST(Simulator, GreenPondsRunShortNearDawnAndAeratedOnesDoNot) {
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    const auto lowest = lowest_oxygen(shrimp_setup(PondKind::green, seed), 72h);
    EXPECT_LT(lowest.values[Quantity::oxygen], 4);
    EXPECT_NEAR(to_hours(Zone().time_of_day(lowest.time)), 7, 2);
    EXPECT_GT(lowest_oxygen(shrimp_setup(PondKind::aerated, seed), 72h).values[Quantity::oxygen], 4);
  }
}

TEST(Simulator, EachKindOfTroubleLowersTheNightsOxygen) {
  const double calm = *lowest_oxygen(shrimp_setup(PondKind::aerated), 36h).values[Quantity::oxygen];
  for (const auto& [kind, fall] :
       {std::pair{EventKind::cloudy, 0.1}, {EventKind::algae_crash, 0.5}, {EventKind::aerator_failure, 1.5}}) {
    auto setup = shrimp_setup(PondKind::aerated);
    setup.events = {{kind, simulated_start + 6h, 30h}};
    EXPECT_LT(lowest_oxygen(setup, 36h).values[Quantity::oxygen], calm - fall) << name(kind);
  }
}

TEST(Simulator, ProbeFaultsChangeTheReadingsAndNotTheWater) {
  auto setup = shrimp_setup(PondKind::green);
  PondModel healthy(setup);
  for (const auto kind :
       {EventKind::probe_frozen, EventKind::probe_silent, EventKind::probe_sentinel, EventKind::probe_reset}) {
    setup.events.push_back({kind, simulated_start + 1h * setup.events.size(), 1h});
  }
  PondModel pond(setup);
  const auto read_at = [&](Millis offset) {
    pond.advance_to(simulated_start + offset);
    return pond.read();
  };
  const auto first = read_at(0min).value();
  EXPECT_EQ(read_at(59min).value()[Quantity::oxygen], first[Quantity::oxygen]);
  EXPECT_EQ(read_at(90min), std::nullopt);
  EXPECT_EQ(read_at(150min).value()[Quantity::oxygen], -1);
  EXPECT_TRUE(all_zero(read_at(210min).value()));
  healthy.advance_to(pond.time());
  EXPECT_EQ(pond.truth(), healthy.truth());
}

TEST(Simulator, StockGrowsOnWhatItEatsAndWasteCostsOxygen) {
  PondModel fed(shrimp_setup(PondKind::aerated));
  PondModel overfed(shrimp_setup(PondKind::aerated));
  const double before_g = fed.stock().mean_weight_g();
  const double appetite_g = fed.appetite_g(2);
  EXPECT_EQ(fed.feed(appetite_g, 2), overfed.feed(3 * appetite_g, 2));
  EXPECT_GT(fed.stock().mean_weight_g(), before_g);
  fed.advance_to(simulated_start + 6h);
  overfed.advance_to(simulated_start + 6h);
  EXPECT_LT(overfed.truth()[Quantity::oxygen], fed.truth()[Quantity::oxygen]);
}

TEST(Simulator, ACropStaysPossibleForEverySpecies) {
  std::set<EventKind> seen;
  for (const auto& species : species_presets()) {
    const auto seed = species.name.size();
    const auto traits = random_traits(species, static_cast<PondKind>(seed % 2), seed);
    const auto log = run_pond({species, traits, {}, {}, simulated_start, {}, seed}, 125 * 24h, 3h, {10h, 18h});
    EXPECT_EQ(log.meals.size(), 250);
    for (const auto& event : log.events) seen.insert(event.kind);
    for (const auto& reading : log.readings) {
      for (const auto quantity : forecast_quantities) ASSERT_TRUE(possible(quantity, *reading.values[quantity]));
    }
  }
  EXPECT_EQ(seen.size(), 3);
}

}  // namespace
}  // namespace pondwatch::sim
