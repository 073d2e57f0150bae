#include "drivers/simulator/events.hpp"

#include <array>
#include <cmath>

namespace pondwatch::sim {
namespace {

Millis hours_between(SeededRandom& random, double least, double most) {
  return std::chrono::minutes{std::lround(60 * random.uniform(least, most))};
}

Event draw_probe_fault(Time midnight, SeededRandom& random) {
  Event event;
  event.start = midnight + hours_between(random, 0, 24);
  event.quantity = forecast_quantities.at(static_cast<std::size_t>(random.uniform(0, 3)));
  const double which = random.uniform(0, 5);
  if (which < 1) {
    event.kind = EventKind::probe_reset;
    event.duration = hours_between(random, 0.05, 0.5);
  } else if (which < 2) {
    event.kind = EventKind::probe_fouled;
    event.quantity = Quantity::oxygen;
    event.duration = hours_between(random, 48, 120);
  } else if (which < 3) {
    event.kind = EventKind::probe_frozen;
    event.duration = hours_between(random, 6, 30);
  } else {
    event.kind = which < 4 ? EventKind::probe_silent : EventKind::probe_sentinel;
    event.duration = hours_between(random, 0.5, 12);
  }
  return event;
}

}  // namespace

std::string_view name(EventKind kind) {
  constexpr std::array<std::string_view, 8> names{"cloudy",       "algae_crash",    "aerator_failure", "probe_silent",
                                                  "probe_frozen", "probe_sentinel", "probe_reset",     "probe_fouled"};
  return names.at(static_cast<std::size_t>(kind));
}

std::vector<Event> draw_events(const EventRates& rates, Time midnight, SeededRandom& random) {
  std::vector<Event> events;
  if (random.chance(rates.cloudy)) {
    events.push_back({EventKind::cloudy, midnight + hours_between(random, 0, 12), hours_between(random, 10, 48)});
  }
  if (random.chance(rates.algae_crash)) {
    events.push_back({EventKind::algae_crash, midnight + hours_between(random, 0, 24), hours_between(random, 18, 48)});
  }
  if (random.chance(rates.aerator_failure)) {
    const auto in_the_night = hours_between(random, 20, 29) % 24h;
    events.push_back({EventKind::aerator_failure, midnight + in_the_night, hours_between(random, 2, 10)});
  }
  if (random.chance(rates.probe_fault)) events.push_back(draw_probe_fault(midnight, random));
  return events;
}

}  // namespace pondwatch::sim
