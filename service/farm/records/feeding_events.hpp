#pragma once

#include <optional>
#include <span>
#include <vector>

#include "proto/types/feed.hpp"
#include "service/farm/records/crop_timeline.hpp"

namespace pondwatch::feeding {

// What the feeder says it gave. nullopt until it says.
std::optional<double> dispensed_g(const Meal& meal);

// One feeding: an order, a person's record of what was eaten, or both.
struct FeedingEvent {
  Time time;
  const Meal* order = nullptr;
  const StoredRecord* record = nullptr;
  std::optional<double> leftover_pct;  // The mean of the trays checked after it.

  [[nodiscard]] double ordered_g() const { return order == nullptr ? 0 : order->command.amount_g; }
  [[nodiscard]] std::optional<double> eaten_g() const;
  [[nodiscard]] bool unconfirmed() const { return ordered_g() > 0 && record == nullptr && !dispensed_g(*order); }
  // A meal that was cut or short tells what was allowed, not what was wanted.
  [[nodiscard]] bool was_limited() const;
};

// Matches meal and tray records to orders. `orders` and the result are by time.
std::vector<FeedingEvent> join_feeding_events(std::span<const Meal> orders, const Records& records);

// Adds those of the feedings that belong to the crop.
FeedTotals add_feed(FeedTotals totals, std::span<const FeedingEvent> feedings, const CropTimeline::Crop& crop);

struct TrayRule {
  std::string_view reason;
  double factor = 1;
};
TrayRule tray_rule(double leftover_pct);
inline constexpr Millis tray_lifetime = 24h;

// The feedings as the feed model sees them. Those under the blind plan or outside any crop are left out.
std::vector<Intake> to_intakes(const PondContext& context, const CropTimeline& timeline,
                               std::span<const FeedingEvent> feedings);

}  // namespace pondwatch::feeding
