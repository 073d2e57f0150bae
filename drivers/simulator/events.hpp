#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "proto/base/random.hpp"
#include "proto/base/time.hpp"
#include "proto/types/quantity.hpp"

namespace pondwatch::sim {

enum class EventKind : std::uint8_t {
  cloudy,
  algae_crash,
  aerator_failure,
  probe_silent,    // No message at all.
  probe_frozen,    // One quantity repeats its last value.
  probe_sentinel,  // One quantity reads what a failed probe sends.
  probe_reset,     // Every quantity reads 0.
  probe_fouled,    // Oxygen reads lower and lower, until the probe is cleaned.
};

std::string_view name(EventKind kind);

struct Event {
  EventKind kind = EventKind::cloudy;
  Time start;
  Millis duration{};
  Quantity quantity = Quantity::oxygen;  // For a frozen or sentinel probe.

  [[nodiscard]] bool covers(Time time) const { return time >= start && time < start + duration; }
  bool operator==(const Event&) const = default;
};

// How often each kind of trouble begins, per day.
struct EventRates {
  double cloudy = 0.1;
  double algae_crash = 0.012;
  double aerator_failure = 0.03;
  double probe_fault = 0;
};

inline constexpr EventRates no_events{0, 0, 0, 0};

// The events that begin in the 24 hours from a local midnight.
std::vector<Event> draw_events(const EventRates& rates, Time midnight, SeededRandom& random);

}  // namespace pondwatch::sim
