#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "proto/settings/farm.hpp"
#include "proto/types/record.hpp"
#include "proto/types/state.hpp"
#include "service/farm/feeding/settings.hpp"
#include "service/text/texts.hpp"

namespace pondwatch {

struct PondState {
  const PondSettings* pond = nullptr;
  State state;
};

// What the logic wants done. Whoever runs it takes these away.
struct Effects {
  std::vector<Alert> alerts;
  std::vector<PondState> states;
  std::vector<StoredRecord> records;
  std::vector<Meal> results;  // Meals that the feeder has reported on.
  // To be stored, then confirmed with Farm::committed and published, all before the next Farm::tick.
  std::vector<Meal> orders;
};

// Either model may be missing: measured alarms need none, and feeding falls back on the table.
struct Models {
  std::shared_ptr<const WaterForecaster> water;
  std::shared_ptr<const FeedPredictor> feed;
  Sensitivity sensitivity = Sensitivity::normal;
};

// Tells a probe that has failed from a farm that hears nothing at all. On the steady clock.
struct Hearing {
  Millis listening_since{};           // The start, or the end of the last outage.
  std::optional<Millis> last_value;   // From any probe of any pond.
  bool several_ponds = false;         // With probes, and not dry.
  bool silence_is_farm_wide = false;  // Set by a pond that leaves a silent probe for the farm to report.
};

// What the ponds of a farm share.
struct FarmContext {
  const FarmSettings& farm;
  const FeedingSettings& feeding;
  const Texts& texts;
  std::string run_mark;  // Keeps the alert ids of two runs apart, even if the clock repeats itself.
  Models models;
  Hearing hearing;
  Effects effects;
};

}  // namespace pondwatch
