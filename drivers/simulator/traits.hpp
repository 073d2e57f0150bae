#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "proto/base/random.hpp"
#include "proto/types/species.hpp"

namespace pondwatch::sim {

// `green` is a fertilised earthen pond with a dense bloom and little aeration, short of oxygen on most nights.
// `aerated` has a moderate bloom and paddlewheels, and is short only when something goes wrong.
enum class PondKind : std::uint8_t { green, aerated };
inline constexpr std::array<std::string_view, 2> pond_kind_names{"green", "aerated"};

// What makes one pond differ from the next. Oxygen rates hold at the pond's usual temperature.
struct PondTraits {
  double photosynthesis_mg_l_h = 2.9;  // Under the noon sun.
  double respiration_mg_l_h = 1.05;    // Of plankton, sediment and stock.
  double reaeration_per_h = 0.08;      // Share of the gap to saturation that the surface closes.
  double aeration_per_h = 0;           // The same for the aerators, which run at night.
  double mixing_h = 1.1;               // How long oxygen made at the surface takes to reach the probe.
  double day_length_h = 11.5;
  double temperature_c = 26;
  double temperature_swing_c = 1.8;  // From dawn to afternoon on a clear day.
  double salinity_ppt = 0;
  double ph = 8.3;
  double ph_per_mg_l = 0.025;  // Rise for each mg/L of oxygen made. Less in well-buffered water.
  double variability = 1;      // Scales the random part of weather, bloom and mixing; 0 repeats one day.

  double count = 100'000;
  double mean_weight_g = 5;
  double appetite = 0.9;  // Against the feed table.
  double feed_conversion = 1.5;
};

// A plausible pond for the species, different for each seed.
PondTraits random_traits(const Species& species, PondKind kind, std::uint64_t seed);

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
