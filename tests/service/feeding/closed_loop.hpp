#pragma once

#include <cstdint>
#include <string>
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

struct LoopFigures {
  std::vector<double> healthy;       // Given over wanted: in the whole crop,
  std::vector<double> die_off;       // in the two weeks from the fourth day,
  std::vector<double> day_four;      // on that day,
  std::vector<double> recovered;     // and on the seventh to ninth days after the appetite has come back.
  std::vector<double> shown;         // The count that is shown at the end of a die-off's run, over the true one.
  int healthy_days_with_losses = 0;  // On which the count that is shown is under four fifths of the true one.
  int crops_with_two_alerts = 0;
  int false_alerts = 0;
  int alerts_in_time = 0;
  int back_in_a_week = 0;  // To nine tenths of the appetite.
  double appetite_g = 0;
  double missed_by_g = 0;

  [[nodiscard]] std::string text() const;
};

// Each seed from the setup's on runs three times: healthy, with an unseen die-off, and with two days of lost appetite.
LoopFigures loop_figures(LoopSetup setup, int crops);

}  // namespace pondwatch::test
