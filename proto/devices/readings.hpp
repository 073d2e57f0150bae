#pragma once

#include <vector>

#include "proto/devices/formats.hpp"
#include "proto/types/reading.hpp"

namespace pondwatch::sources {

struct Circumstances {
  std::string sensor;
  bool retained = false;
  Time received;
  Surroundings water;  // The pond's.
};

// A field that no quantity was taken from.
struct UnreadField {
  std::string name;  // As `from` would give it. Printable.
  bool may_be_water = false;
  bool operator==(const UnreadField&) const = default;
};

struct Interpretation {
  PerQuantity<bool> given;  // Some field held it, even if that was faulty or too old to use.
  std::vector<UnreadField> unread;
  std::vector<Reading> readings;
};

// Picks the fields that hold the quantities, converts them, and makes a reading for each sensor and time.
Interpretation interpret(const std::vector<Field>& fields, const Source& source, const Circumstances& when);

}  // namespace pondwatch::sources
