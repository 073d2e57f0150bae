#pragma once

#include <vector>

#include "proto/devices/formats.hpp"
#include "proto/types/reading.hpp"

namespace pondwatch::sources {

struct Circumstances {
  std::string sensor;
  bool retained = false;
  Time received;
  Values water;  // The pond's, for converting saturation.
  double altitude_m = 0;
};

struct Interpretation {
  bool recognised = false;     // Some field held a wanted quantity, even if it was too old to use.
  bool assumed_fresh = false;  // Saturation was converted without a salinity.
  std::vector<Reading> readings;
};

// Picks the fields that hold the quantities, converts them, and makes a reading for each sensor and time.
Interpretation interpret(const std::vector<Field>& fields, const PerQuantity<SourceMapping>& mappings,
                         const Circumstances& when);

}  // namespace pondwatch::sources
