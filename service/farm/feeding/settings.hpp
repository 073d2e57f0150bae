#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "proto/settings/farm.hpp"
#include "proto/types/history.hpp"

namespace pondwatch {

// Who puts the feed in the water. `either` expects a feeder only once one has answered.
enum class FedBy : std::uint8_t { either, feeder, hand };

// Post-larvae are too small to weigh or to watch on trays, so they get a fixed plan.
struct BlindPlan {
  std::vector<std::string> species{"whiteleg_shrimp"};
  double under_g = 0.5;  // Stock at least this heavy starts on the feed table.
  // Day of the crop, and grams a day for 100,000 animals. The last row ends the plan.
  std::vector<std::pair<double, double>> rows{{1, 2000}, {7, 3200}, {14, 5300}, {21, 8100}, {28, 11600}};
};

// [feeding], and `fed_by` in [[ponds]].
struct FeedingSettings {
  bool use_model = true;
  double least_of_table = 0.5;  // Until trays or meal records say otherwise.
  double most_of_table = 1.25;
  Millis expires_after = 15min;
  Millis confirm_within = 15min;  // After expiry, since a dose that starts late still has to run.
  Millis oxygen_max_age = WaterHistory::hold_limit;
  double low_oxygen_factor = 0.5;
  double cold_factor = 0.6;
  double warm_factor = 0.875;
  double heavy_mortality_pct = 2;  // Of the pond, in a day.
  BlindPlan blind;
  FedBy fed_by = FedBy::either;
  std::map<std::string, FedBy, std::less<>> fed_by_pond;
  // When the daemon started on a restored backup, by the steady clock. The backup does not know of every meal before.
  std::optional<Millis> restored_start;

  [[nodiscard]] FedBy fed_by_in(std::string_view pond) const;
  // The config has a feeder for it, so silence is a fault from the first meal on, unless the pond is fed by hand.
  void expect_feeder_in(const std::string& pond);
};

FeedingSettings read_feeding_settings(const Section& root, const FarmSettings& farm);

// Everything configured that bears on one pond's feeding. The three must outlive whatever is given this.
struct PondContext {
  const PondSettings& pond;
  const FarmSettings& farm;
  const FeedingSettings& feeding;
};

}  // namespace pondwatch
