#pragma once

#include <fmt/format.h>

#include <string>

#include "tests/service/safety/checker/tally.hpp"
#include "tests/service/safety/world/dice.hpp"

namespace safety {

// What all parts of one simulated farm share: the time, the dice, and the account of what happened.
struct Scene {
  Dice dice;
  Tally& tally;
  bool calm = false;  // Good water, sound probes and careful people.
  bool traced = false;
  Moment now{};

  // When something that comes this often next happens; on a calm farm, never.
  Moment next_trouble(Span mean) { return calm ? Moment::max() : now + dice.wait(mean); }

  void count(const std::string& event, const std::string& where) {
    ++tally.events[event];
    trace("{} {}", where, event);
  }
  template <class... Values>
  void trace(fmt::format_string<Values...> text, Values&&... values) const {
    if (traced) fmt::print("{} {}\n", now.count(), fmt::format(text, std::forward<Values>(values)...));
  }
};

}  // namespace safety
