#pragma once

#include <map>
#include <string>
#include <vector>

#include "proto/base/time.hpp"
#include "proto/settings/section.hpp"

namespace pondwatch {

struct MealTime {
  Millis start{};    // Local time of day.
  Millis window{};   // Over which a feeder spreads it in doses; zero for a meal given at once. May pass midnight.
  double share = 1;  // Of the day's ration.
  bool operator==(const MealTime&) const = default;
};

// How a crop is fed from some age on.
struct MealStage {
  int from_day = 1;             // The date of the stocking is day 1.
  std::vector<MealTime> meals;  // By start. Their shares add up to 1.
  Millis dose_every = 15min;
};

// By rising `from_day`, the first from day 1.
using Programme = std::vector<MealStage>;
using Programmes = std::map<std::string, Programme, std::less<>>;

// The [[programmes.NAME]] tables.
Programmes read_programmes(const Section& root);
// From a pond's own `meals`, or the `programme` that it names.
Programme read_pond_programme(const Section& pond, const Programmes& named);

}  // namespace pondwatch
