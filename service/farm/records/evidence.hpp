#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "service/farm/records/feeding_events.hpp"

// What one feeding says about appetite.
namespace pondwatch::feeding {

// Rounded, so that a tray that was exactly on a step's limit still is.
inline double leftover_pct(double eaten, double offered) { return std::round(1e6 * (1 - eaten / offered)) / 1e4; }

// The factor on the next meals for a tray with this much left.
double tray_step(double leftover_pct);
inline bool tray_is_empty(double leftover_pct) { return leftover_pct < 1; }
// So much is left that the next meal is skipped.
inline bool tray_is_untouched(double leftover_pct) { return leftover_pct > 50; }

struct Evidence {
  enum class Kind : std::uint8_t {
    tray,        // After a meal of the usual size.
    eaten,       // A record of more or less than such a meal.
    as_ordered,  // A record of just that meal, which by itself says nothing.
    logged,      // A record of a meal that was never ordered.
    one_off,     // Trays after a meal that was set, cut or added to by a person, or came short.
  };
  Kind kind = Kind::tray;
  double offered_g = 0;
  double eaten_g = 0;  // At least this, where the trays were empty.
};

// nullopt for an order alone, and for any meal in bad water.
std::optional<Evidence> evidence_in(const FeedingEvent& event);

// The share of the feed that is known to be lying in the pond.
std::optional<double> left_in_pond_pct(const FeedingEvent& event);

// The feedings as the feed model sees them. Those under the blind plan or outside any crop are left out.
std::vector<Intake> to_intakes(const PondContext& context, const CropTimeline& timeline,
                               std::span<const FeedingEvent> feedings);

}  // namespace pondwatch::feeding
