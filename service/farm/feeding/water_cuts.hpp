#pragma once

#include <optional>
#include <vector>

#include "proto/types/feed.hpp"
#include "service/farm/feeding/settings.hpp"

namespace pondwatch {

// The water as the alarms see it.
struct MealWater {
  struct Value {
    double value = 0;  // The worst of those that an alarm would rest on.
    Millis age{};      // Of the newest reading that can be trusted; Millis::max() without one.
  };
  std::optional<Value> oxygen;
  std::optional<Value> temperature;
  Levels alarms;  // Which stand until the water has been good for a while.
};

}  // namespace pondwatch

namespace pondwatch::feeding {

// The oxygen to feed on: a fresh value or, in a pond read by hand, the last one.
std::optional<double> known_oxygen(const PondContext& context, const MealWater& water);

// One factor for each thing that is wrong with the water.
std::vector<Adjustment> water_cuts(const PondContext& context, const MealWater& water);

}  // namespace pondwatch::feeding
