#pragma once

#include <optional>

#include "service/farm/feeding/schedule.hpp"
#include "service/farm/feeding/water_cuts.hpp"
#include "service/farm/records/pond_records.hpp"

namespace pondwatch::feeding {

// What a ration is worked out from.
struct RationSources {
  const PondContext& context;
  const PondRecords& records;  // With a crop to feed.
  const FeedPredictor* predictor = nullptr;

  [[nodiscard]] const CropState& crop() const { return *records.crop_to_feed(); }
};

// The order for a slot: a starting amount, then one named factor for each rule that changed it. Without `water` it is
// a preview, and the water is not checked.
FeedCommand plan_ration(const RationSources& sources, const Slot& slot, const std::optional<MealWater>& water);

// Adds a factor, and works the amount out again.
void adjust(FeedCommand& command, std::string_view reason, double factor);

}  // namespace pondwatch::feeding
