#pragma once

#include <string>

#include "proto/base/result.hpp"

namespace pondwatch {

struct SimulateOptions {
  std::string out;
  std::string species = "whiteleg_shrimp";
  std::string kind = "mixed";
  std::string start = "2026-01-01";
  int ponds = 4;
  int days = 30;
  int interval_min = 2;
  int meals = 2;
  int seed = 1;
  bool probe_faults = false;
};

// Writes water/sim*.csv, sim_feed.csv and sim_events.csv in the folder `out`.
Result<> write_simulated_logs(const SimulateOptions& options);

}  // namespace pondwatch
