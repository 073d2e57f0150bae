#pragma once

#include "tests/service/safety/checker/tally.hpp"

namespace safety {

struct FarmPlan {
  std::uint64_t seed = 1;
  Span length = 14 * 24h;
  bool calm = false;    // Good water, sound probes and careful people. The daemon is still restarted.
  bool traced = false;  // Prints all that happens.
};

// Makes up a farm from the seed, runs it, and adds the checker's findings to the tally.
void simulate_farm(const FarmPlan& plan, Tally& tally);

// As a table, in which all but the longest episodes add up over several runs.
std::string figures(const Tally& tally);

double pond_years(const Tally& tally);
// As many pond-years as this build gets through in a few seconds.
double short_run_years();

}  // namespace safety
