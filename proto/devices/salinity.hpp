#pragma once

#include <optional>

#include "proto/settings/farm.hpp"

namespace pondwatch {

// For converting saturation where the salinity is neither measured nor configured. A sea cucumber lives only in sea
// water. Whiteleg shrimp are farmed in anything from fresh water to the sea, so their name tells nothing.
inline std::optional<double> salinity_of_species(const PondSettings& pond) {
  return pond.species.name == "sea_cucumber" ? std::optional(32.0) : std::nullopt;
}

}  // namespace pondwatch
