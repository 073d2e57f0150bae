#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/service/safety/checker/observations.hpp"

namespace safety {

// What was true of a pond with animals in one step.
enum class Standing : std::uint8_t {
  known,
  rung,
  answered,
  briefly_blind,
  waiting,  // None of those, for less than the tolerance so far.
  box_off,
  declared_empty,
};

// Why water that was truly severe rang nobody, although the rule held or could not apply.
enum class Unseen : std::uint8_t { probes_lie, between_readings, declared_empty, box_off };

struct Episodes {
  long count = 0;
  Span total{};
  Span longest{};
};

// Of any number of farms.
struct Tally {
  std::map<Standing, Span> time;
  std::map<Unseen, Episodes> unseen;
  std::map<std::string, long> events;
  std::vector<std::string> breaches;
  std::vector<std::string> backstops;  // Each time that the product found the rule broken, and rang for that.

  [[nodiscard]] Span with_animals() const {
    Span sum{};
    for (const auto& [standing, span] : time) sum += span;
    return sum;
  }
};

}  // namespace safety
