#include "proto/devices/oxygen.hpp"

#include <algorithm>

#include "proto/types/chemistry.hpp"

namespace pondwatch {
namespace {

constexpr double assumed_without_thermometer_c = 20;

double saturated_mg_l(double temperature_c, const Surroundings& water) {
  return oxygen_saturation_mg_l(temperature_c, water.salinity_ppt.value_or(0), water.altitude_m);
}

// A probe senses how near to saturated the water is, and multiplies that by what it believes the water can hold.
double correction_factor(Compensation compensated, const Surroundings& water) {
  // If the device has allowed for temperature, an error of 10 °C here moves the factor by 2% at most.
  const double temperature_c = water.temperature_c.value_or(water.warmest_c);
  const double believed_by_device = oxygen_saturation_mg_l(
      compensated.temperature ? temperature_c : assumed_without_thermometer_c,
      compensated.salinity ? water.salinity_ppt.value_or(0) : 0, compensated.pressure ? water.altitude_m : 0);
  return saturated_mg_l(temperature_c, water) / believed_by_device;
}

// A thermometer that is shorted or out of the water reads cold, and cold water would hold more oxygen.
bool believes_temperature(const Surroundings& water, double measured_c) {
  constexpr double largest_fall_c = 5;
  if (!possible(Quantity::temperature, measured_c)) return false;
  if (measured_c > water.coldest_c && measured_c != 0) return true;
  return water.temperature_c ? *water.temperature_c - measured_c <= largest_fall_c
                             : measured_c != 0 || water.coldest_c <= largest_fall_c;
}

}  // namespace

Surroundings Surroundings::with(const Values& measured) const {
  auto water = *this;
  const auto temperature = measured[Quantity::temperature];
  if (temperature && believes_temperature(*this, *temperature)) water.temperature_c = temperature;
  const auto salinity = measured[Quantity::salinity];
  if (salinity && usual.believes(*salinity, salinity_guessed ? std::nullopt : salinity_ppt)) {
    water.salinity_ppt = salinity;
    water.salinity_guessed = false;
  }
  return water;
}

Surroundings surroundings_in(const PondSettings& pond, double altitude_m, std::optional<double> temperature_c,
                             const PondSalinity& salinity, Millis steady) {
  Surroundings water{temperature_c, salinity.for_oxygen(steady), altitude_m, salinity.guessed(), salinity.usual()};
  if (const auto& too_warm = pond.species.bands[Quantity::temperature].over) {
    water.warmest_c = std::max(too_warm->front(), assumed_without_thermometer_c);  // A guess never adds oxygen.
  }
  if (const auto& too_cold = pond.species.bands[Quantity::temperature].under) water.coldest_c = too_cold->back();
  return water;
}

Compensation StatedCompensation::instead_of(Compensation usual) const {
  return {temperature.value_or(usual.temperature), salinity.value_or(usual.salinity),
          pressure.value_or(usual.pressure)};
}

StatedCompensation read_compensation(const Section& section) {
  const auto table = section.table("compensated_for");
  const StatedCompensation stated{table.flag("temperature"), table.flag("salinity"), table.flag("pressure")};
  if (!section.flag("compensated").value_or(false)) return stated;
  if (stated.any()) section.reject("compensated", "stands for all three of compensated_for; give one or the other");
  return {true, true, true};
}

bool needs_correction(Compensation compensated, const Surroundings& water) {
  return !compensated.temperature || (!compensated.salinity && water.salinity_ppt.value_or(0) > 0) ||
         (!compensated.pressure && water.altitude_m != 0);
}

std::optional<double> oxygen_in_pond(const OxygenMeasurement& measured, const Surroundings& water) {
  std::optional<double> from_saturation;
  if (measured.saturation && water.temperature_c) {
    from_saturation = *measured.saturation * saturated_mg_l(*water.temperature_c, water);
  }
  if (!measured.mg_l) return from_saturation;
  // An error code stays as it is, or scaling could make it look like water.
  const bool is_error_code = !possible(Quantity::oxygen, *measured.mg_l);
  if (is_error_code || !needs_correction(measured.compensated, water)) return measured.mg_l;

  const double corrected = *measured.mg_l * correction_factor(measured.compensated, water);
  // Such a device states its saturation against a pressure stored in it, which may or may not be the site's.
  const bool saturation_is_ambiguous = measured.compensated.pressure && water.altitude_m != 0;
  if (!from_saturation || saturation_is_ambiguous) return corrected;
  // Saturation is right even if someone has stored the salinity in the device, where `corrected` applies it twice.
  return std::min(*from_saturation, std::max(*measured.mg_l, corrected));
}

std::set<Note> guesses_behind(const OxygenMeasurement& measured, const Surroundings& water) {
  std::set<Note> guesses;
  if (water.salinity_guessed && (!measured.mg_l || !measured.compensated.salinity)) {
    guesses.insert(Note::salinity_guessed);
  }
  if (!water.temperature_c && !measured.compensated.temperature) guesses.insert(Note::temperature_guessed);
  return guesses;
}

double without_zero_drift(double oxygen_mg_l) {
  constexpr double largest_drift_mg_l = 0.3;
  return oxygen_mg_l <= 0 && oxygen_mg_l > -largest_drift_mg_l ? 0 : oxygen_mg_l;
}

}  // namespace pondwatch
