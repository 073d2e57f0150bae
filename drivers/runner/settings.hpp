#pragma once

#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "drivers/probes/ezo.hpp"
#include "drivers/probes/profile.hpp"
#include "proto/settings/farm.hpp"

namespace pondwatch {

struct Ds18b20Model {
  std::string serial;  // Empty: the only one on the bus.
};

using ProbeModel = std::variant<std::shared_ptr<const Profile>, EzoModel, Ds18b20Model>;

// A [[probes]] entry.
struct ProbeSettings {
  std::string pond;
  std::string sensor;  // Unique within the pond.
  ProbeModel model;
  Device device;
  Millis interval = 10s;
  StatedCompensation compensated;
  std::optional<double> temperature_c;  // For compensation while no probe in the pond measures it.

  [[nodiscard]] bool gives(Quantity quantity) const;
  // Whether its value depends on another probe's temperature or salinity.
  [[nodiscard]] bool uses(Quantity quantity) const;
  // Whether its oxygen is worked out with the pond's salinity.
  [[nodiscard]] bool needs_salinity() const;
};

// [drivers] and [[probes]].
struct DriverSettings {
  std::vector<ProbeSettings> probes;
  std::uintmax_t spool_bytes = 256 << 20;
  Millis resend_after = 30s;
};

DriverSettings read_driver_settings(const Section& root, const FarmSettings& farm);

// What to tell an installer about a pond whose oxygen needs a salinity that the config does not give.
std::string salinity_request(const PondSettings& pond);
// Each pond's probes, by its id.
using PondProbes = std::vector<const ProbeSettings*>;
std::map<std::string_view, PondProbes> probes_by_pond(const DriverSettings& settings);
// Whether one of the pond's probes needs a salinity that neither the config nor a probe gives.
bool probes_lack_salinity(const PondProbes& probes, const PondSettings& pond);

// Settings that are allowed but probably wrong, worded for an installer.
std::vector<std::string> driver_warnings(const DriverSettings& settings, const FarmSettings& farm);

}  // namespace pondwatch
