#include "service/web/pond_priority.hpp"

#include "tests/service/web/fixture.hpp"

namespace pondwatch::web {
namespace {

PondPriority shrimp_concern(const State& state) { return pond_priority(state, find_species("whiteleg_shrimp")->bands); }

TEST(Concerns, GoodWaterWithABadNightAheadOutranksMediumWater) {
  auto state = shrimp_state(7);
  EXPECT_EQ(shrimp_concern(state), PondPriority::normal);
  state.outlook = Outlook{2.4, 1.5, 3.4, evening + 8h};
  EXPECT_EQ(shrimp_concern(state), PondPriority::severe_ahead);
  EXPECT_LT(shrimp_concern(state), shrimp_concern(shrimp_state(3.8)));
  state.forecast = Forecast{.level = Level::severe};
  EXPECT_EQ(shrimp_concern(state), PondPriority::severe_soon);
}

TEST(Concerns, ADeadProbeNeverLooksHealthyAndEndsNoAlarm) {
  auto state = shrimp_state(7);
  state.level = Level::unknown;
  state.levels[Quantity::ph] = Level::unknown;
  EXPECT_EQ(shrimp_concern(state), PondPriority::partly_unknown);
  state.values[Quantity::oxygen].reset();
  state.levels[Quantity::oxygen] = Level::unknown;
  EXPECT_EQ(shrimp_concern(state), PondPriority::no_oxygen);
  state.values = {};
  EXPECT_EQ(shrimp_concern(state), PondPriority::no_data);
  state.alerts.push_back({.subject = {AlertKind::water, Quantity::oxygen}, .level = Level::severe});
  EXPECT_EQ(shrimp_concern(state), PondPriority::severe);
}

TEST(Concerns, TiesGoToLessOxygenAndThenToTheConfigsOrder) {
  FarmSettings farm;
  for (const auto* id : {"dry", "b", "a", "low"}) farm.add({id, id, must(find_species("whiteleg_shrimp"))});
  std::vector<PondSnapshot> ponds{
      {"a", shrimp_state(7.1)}, {"dry", State{.dry = true}}, {"b", shrimp_state(7.2)}, {"low", shrimp_state(5.5)}};
  sort_by_risk(ponds, farm);
  std::vector<std::string> order;
  for (const auto& pond : ponds) order.push_back(pond.id);
  EXPECT_THAT(order, testing::ElementsAre("low", "b", "a", "dry"));
}

}  // namespace
}  // namespace pondwatch::web
