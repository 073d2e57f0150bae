#pragma once

#include <optional>
#include <string>

#include "proto/base/time.hpp"

namespace pondwatch {

// A crop at one moment, or at its final harvest.
struct CropSummary {
  std::string id;  // That of its stocking record.
  Time stocked_at;
  std::optional<Time> ended_at;
  int day = 1;  // The first 24 hours are day 1.
  bool blind = false;
  double stocked_count = 0;
  double stocked_weight_g = 0;
  double count = 0;          // In the pond.
  double mean_weight_g = 0;  // Projected from `weighed_at`.
  Time weighed_at;
  double biomass_kg = 0;
  std::optional<double> daily_gain_g;  // Measured: between the last weighings, or over a finished crop.
  double survival_pct = 100;           // Harvested animals survived.
  double harvested_kg = 0;
  double feed_kg = 0;         // Dispensed by a feeder, or recorded by a person.
  double unconfirmed_kg = 0;  // Ordered, and neither.
  // Feed over the biomass gained. Absent before a measured gain, and while over a tenth of the feed is unconfirmed.
  std::optional<double> feed_conversion;
  std::optional<double> feed_conversion_as_ordered;  // Had every unconfirmed order been fed.
  double dead_count = 0;                             // Recorded mortality.
  bool harvested = false;                            // Ended by a final harvest, not just by the next stocking.
  bool operator==(const CropSummary&) const = default;
};

// The crop's feed, unless none is on record or over a tenth of it is unconfirmed.
inline std::optional<double> known_feed_kg(const CropSummary& crop) {
  const bool known = crop.feed_kg > 0 && crop.unconfirmed_kg <= (crop.feed_kg + crop.unconfirmed_kg) / 10;
  return known ? std::optional(crop.feed_kg) : std::nullopt;
}

}  // namespace pondwatch
