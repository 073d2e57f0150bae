#pragma once

#include <memory>
#include <optional>
#include <string>

#include "proto/settings/farm.hpp"
#include "service/farm/alerts/bloom_watch.hpp"
#include "service/farm/effects.hpp"
#include "service/farm/feeding/settings.hpp"
#include "service/text/texts.hpp"

namespace pondwatch {

// Any model may be missing: measured alarms need none, and feeding falls back on the table.
struct Models {
  std::shared_ptr<const WaterForecaster> water;
  std::shared_ptr<const FeedPredictor> feed;
  Sensitivity sensitivity = Sensitivity::normal;
  std::optional<BloomWatch> bloom;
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
