#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "service/farm/records/pond_records.hpp"
#include "service/store/reader.hpp"

// A pond's feedings as people are shown them: what was ordered, and what was given by hand.
namespace pondwatch {

// The `basis` of a feeding that nothing ordered.
inline constexpr std::string_view basis_by_hand = "hand";

// "extra"; "given" for a person's record of a meal that no feeder dispensed; else the feeder's status, "unconfirmed" or
// "withheld".
std::string_view feeding_status(const feeding::FeedingEvent& event);

// When the meal began that this order is one dose of.
std::optional<Time> window_start(const feeding::FeedingEvent& event);

// One feeding, or all the doses of one window.
struct ListedMeal {
  std::vector<const feeding::FeedingEvent*> events;  // By time, and never empty.
  bool in_doses = false;

  [[nodiscard]] const feeding::FeedingEvent& first() const { return *events.front(); }
  [[nodiscard]] Time until() const { return events.back()->time; }
  [[nodiscard]] double ordered_g() const;
  [[nodiscard]] double given_g() const;
};

// Those that have a feeding within the period, by their first one. `feedings` are by time.
std::vector<ListedMeal> list_meals(std::span<const feeding::FeedingEvent> feedings, store::Period period);

// The orders that are needed to list that period: a record or a dose belongs with others up to a day away.
Result<std::vector<Meal>> meals_around(const store::Reader& reader, store::PondFilter pond, store::Period period);

}  // namespace pondwatch
