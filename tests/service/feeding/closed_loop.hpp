#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "drivers/simulator/traits.hpp"
#include "proto/types/feed.hpp"

namespace pondwatch::test {

// A simulated crop that is fed what the planner orders. A worker looks at the trays two hours after each meal, and is
// off by 5 points and a tenth of what is left. The crop is weighed weekly, to 4%. No death is ever recorded.
struct LoopSetup {
  std::uint64_t seed = 1;
  int days = 70;
  int meals = 4;
  int tray_every = 1;  // Meals.
  sim::PondKind kind = sim::PondKind::aerated;
  const FeedPredictor* model = nullptr;
  int trouble_day = -1;      // From 0. It begins at midnight.
  double dying = 0;          // Share of the pond.
  double appetite_left = 1;  // For two days.
};

struct LoopDay {
  double appetite_g = 0;  // Of the meals that were not cut for the water, as is `given_g`.
  double given_g = 0;
  double missed_by_g = 0;   // The sum of each meal's distance from its appetite.
  int appetite_alerts = 0;  // Raised that day, or announced as worse.
  double true_count = 0;
  double shown_count = 0;
};

std::vector<LoopDay> run_closed_loop(const LoopSetup& setup);

// What was given over what was wanted, from one day up to another.
double given_share(const std::vector<LoopDay>& days, int from, int until);
int appetite_alerts(const std::vector<LoopDay>& days, int from, int until);

}  // namespace pondwatch::test
