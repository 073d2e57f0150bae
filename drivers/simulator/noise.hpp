#pragma once

#include <cmath>
#include <cstdint>

#include "proto/base/random.hpp"

namespace pondwatch::sim {

// Each part of a pond has its own random numbers, so that reading a probe more often does not change the weather.
enum class PondPart : std::uint8_t { traits, events, water, stock, probe };

inline SeededRandom random_for(PondPart part, std::uint64_t seed) {
  return SeededRandom(seed * 8 + static_cast<std::uint64_t>(part));
}

// One step of noise that has this deviation and forgets itself over `memory`, in the unit of `step`.
inline void wander(double& value, double deviation, double memory, double step, SeededRandom& random) {
  const double kept = std::exp(-step / memory);
  value = value * kept + deviation * std::sqrt(1 - kept * kept) * random.polar_normal();
}

}  // namespace pondwatch::sim
