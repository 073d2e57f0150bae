#pragma once

#include <optional>

#include "proto/settings/farm.hpp"

// From what an oxygen probe says to mg/L in its pond, for the drivers' probes and for devices that publish alike.
// In doubt the lower oxygen counts: a false alarm costs less than a missed one.
namespace pondwatch {

// What is known of the water around a probe.
struct Surroundings {
  std::optional<double> temperature_c;  // Recent and possible, or absent.
  std::optional<double> salinity_ppt;
  double altitude_m = 0;

  // Whether it holds less oxygen than the fresh water at sea level that probes assume unless they are told otherwise.
  [[nodiscard]] bool needs_correction() const { return salinity_ppt.value_or(0) > 0 || altitude_m != 0; }
};

// What a pond's config says about its salinity.
struct UsualSalinity {
  std::optional<double> configured;
  std::optional<double> of_species;

  // The salinity to work out oxygen with: a `recent` measurement, or else the best guess from an `old` one and these.
  // nullopt if nothing is known, and then fresh water is assumed.
  [[nodiscard]] std::optional<double> for_oxygen(std::optional<double> recent = {},
                                                 std::optional<double> old = {}) const;
};
UsualSalinity usual_salinity(const PondSettings& pond);

struct OxygenMeasurement {
  std::optional<double> mg_l;
  std::optional<double> saturation;  // 1 is water in balance with the air.
  bool for_fresh_water = false;      // `mg_l` is known to have been worked out for fresh water at sea level.
};

// nullopt for a saturation alone without a temperature.
std::optional<double> oxygen_in_pond(const OxygenMeasurement& measured, const Surroundings& water);

// A probe's zero drifts. Slightly under it means dead water, which must raise the alarm, not a fault.
double without_zero_drift(double oxygen_mg_l);

}  // namespace pondwatch
