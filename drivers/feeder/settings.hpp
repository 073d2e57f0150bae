#pragma once

#include <string>
#include <vector>

#include "drivers/outputs/settings.hpp"
#include "proto/settings/farm.hpp"

namespace pondwatch {

// A [[feeders]] entry.
struct PondFeeder {
  std::string pond;
  double grams_per_second = 0;
  Millis max_run = 10min;  // A meal that needs longer is refused.
  Output output;
};

struct FeederSettings {
  std::vector<PondFeeder> feeders;  // At most one per pond.
};

FeederSettings read_feeder_settings(const Section& root, const FarmSettings& farm);

// Settings that are allowed but leave a risk, worded for an installer.
std::vector<std::string> feeder_warnings(const FeederSettings& settings);

}  // namespace pondwatch
