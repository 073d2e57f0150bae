#pragma once

#include <optional>
#include <span>

#include "service/farm/feeding/schedule.hpp"
#include "service/farm/records/feeding_events.hpp"

namespace pondwatch::feeding {

// What a ration is worked out from.
struct RationSources {
  const PondContext& context;
  const CropTimeline& timeline;
  const CropState& crop;
  std::span<const FeedingEvent> feedings;
  const FeedPredictor* predictor = nullptr;
};

// Readings that are fresh enough to feed on.
struct FreshWater {
  std::optional<double> temperature_c;
  std::optional<double> do_mg_l;
};

// The order for a meal: a starting amount, then one named factor for each rule that changed it. Without `water` it is
// a preview, and the water is not checked.
FeedCommand plan_ration(const RationSources& sources, const Slot& slot, const std::optional<FreshWater>& water);

// What operators have asked for this meal.
std::optional<record::Hold> hold_on(const RationSources& sources, const Slot& slot);
std::optional<double> override_g(const RationSources& sources, const Slot& slot);

// Adds a factor, and works the amount out again.
void adjust(FeedCommand& command, std::string_view reason, double factor);

}  // namespace pondwatch::feeding
