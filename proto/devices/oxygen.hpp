#pragma once

#include <optional>
#include <set>

#include "proto/devices/salinity.hpp"
#include "proto/types/reading.hpp"

// From what an oxygen probe says to mg/L in its pond, for the drivers' probes, devices that publish and files alike.
// In doubt the lower oxygen counts: a false alarm costs less than a missed one.
namespace pondwatch {

// What is known of the water around a probe.
struct Surroundings {
  std::optional<double> temperature_c;  // Recent and possible, or absent.
  std::optional<double> salinity_ppt;   // Without it, fresh water.
  double altitude_m = 0;
  bool salinity_guessed = false;
  UsualSalinity usual;
  double warmest_c = 32;  // Stands in for the temperature where a device's mg/L needs one and there is none.
  double coldest_c = 0;   // The species' severe limit.

  // With the temperature and salinity that were measured together with the oxygen, if they can be believed.
  [[nodiscard]] Surroundings with(const Values& measured) const;
};
Surroundings surroundings_in(const PondSettings& pond, double altitude_m, std::optional<double> temperature_c,
                             const PondSalinity& salinity, Millis steady);

// What a device's mg/L already allows for. For the rest it assumes 20 °C, fresh water or sea level.
struct Compensation {
  bool temperature = true;
  bool salinity = true;
  bool pressure = true;
  bool operator==(const Compensation&) const = default;
};
inline constexpr Compensation no_compensation{.temperature = false, .salinity = false, .pressure = false};
// As most probes leave the factory: they have a thermometer, and have to be told the rest.
inline constexpr Compensation only_for_temperature{.temperature = true, .salinity = false, .pressure = false};

// What a config or a profile says about a device that is set up otherwise than usual.
struct StatedCompensation {
  std::optional<bool> temperature;
  std::optional<bool> salinity;
  std::optional<bool> pressure;

  [[nodiscard]] bool any() const { return temperature || salinity || pressure; }
  [[nodiscard]] Compensation instead_of(Compensation usual) const;
  bool operator==(const StatedCompensation&) const = default;
};
// The keys `compensated_for` and `compensated`.
StatedCompensation read_compensation(const Section& section);

struct OxygenMeasurement {
  std::optional<double> mg_l;
  std::optional<double> saturation;  // 1 is water in balance with the air.
  Compensation compensated;          // Of `mg_l`.
};

// Whether the mg/L of such a device is wrong in this water.
bool needs_correction(Compensation compensated, const Surroundings& water);
// nullopt for a saturation alone without a temperature.
std::optional<double> oxygen_in_pond(const OxygenMeasurement& measured, const Surroundings& water);
// The guesses that the result rests on, which the farm has to be told of.
std::set<Note> guesses_behind(const OxygenMeasurement& measured, const Surroundings& water);

// A probe's zero drifts. Slightly under it means dead water, which must raise the alarm, not a fault.
double without_zero_drift(double oxygen_mg_l);

}  // namespace pondwatch
