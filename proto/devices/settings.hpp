#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "proto/devices/oxygen.hpp"
#include "proto/devices/units.hpp"
#include "proto/settings/farm.hpp"

namespace pondwatch {

enum class SourceFormat : std::uint8_t { tasmota, esphome, chirpstack, ttn, senml, zigbee2mqtt, json };

std::string_view name(SourceFormat format);

// How a source's entry changes the way one quantity is found.
struct SourceMapping {
  bool ignored = false;
  std::optional<std::string> from;  // Without it, the field is recognised by its name.
  std::optional<sources::Unit> unit;
  double scale = 1;  // Applied before the unit.
  bool operator==(const SourceMapping&) const = default;
};

// One [[sources]] entry.
struct Source {
  std::string pond;
  std::string topic;  // May hold wildcards.
  SourceFormat format = SourceFormat::json;
  std::optional<std::string> sensor;  // Without it, the device's own name.
  std::optional<std::string> time;    // A JSON pointer, for the format `json`.
  PerQuantity<SourceMapping> mappings;
  StatedCompensation compensated;
  bool operator==(const Source&) const = default;
};

struct SourceSettings {
  std::vector<Source> entries;
  bool discover = true;  // Also listen on the formats' usual topics, for devices that have no entry yet.
  bool operator==(const SourceSettings&) const = default;
};

// [[sources]], and mqtt.discover_devices.
SourceSettings read_source_settings(const Section& root, const FarmSettings& farm);

}  // namespace pondwatch
