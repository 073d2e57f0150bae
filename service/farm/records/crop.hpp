#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "proto/base/time.hpp"

namespace pondwatch {

namespace count_source {
inline constexpr std::string_view book = "book";              // Those stocked, less recorded deaths and harvests.
inline constexpr std::string_view population = "population";  // The same from the last cast net or count.
inline constexpr std::string_view curve = "curve";            // Either, less the survival curve's unseen deaths.
inline constexpr std::string_view appetite = "appetite";      // What the feed eaten implies.
}  // namespace count_source

// Of the animals in the pond or, once it has been harvested, of those in it just before the final harvest.
struct CountEstimate {
  std::string_view source;
  Time time;  // Of what it rests on.
  double count = 0;
  std::optional<double> error_pct;  // Against the final harvest; above zero if it was too high.
  bool operator==(const CountEstimate&) const = default;
};

// A crop at one moment, or at its final harvest.
struct CropSummary {
  std::string id;  // That of its stocking record.
  Time stocked_at;
  std::optional<Time> ended_at;
  int day = 1;  // The first 24 hours are day 1.
  bool blind = false;
  double stocked_count = 0;
  double stocked_weight_g = 0;
  double count = 0;          // In the pond, by the best estimate.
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
  double book_count = 0;
  std::string_view count_source = count_source::book;  // Of `count`,
  Time counted_at;                                     // and the time of what it rests on.
  std::optional<double> appetite_pct;                  // Of the table, while trays or meal records show it.
  std::vector<CountEstimate> estimates;
  bool operator==(const CropSummary&) const = default;
};

// The crop's feed, unless none is on record or over a tenth of it is unconfirmed.
inline std::optional<double> known_feed_kg(const CropSummary& crop) {
  const bool known = crop.feed_kg > 0 && crop.unconfirmed_kg <= (crop.feed_kg + crop.unconfirmed_kg) / 10;
  return known ? std::optional(crop.feed_kg) : std::nullopt;
}

}  // namespace pondwatch
