#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "proto/settings/section.hpp"

namespace pondwatch {

// Who connects. `person` is the command line: [mqtt.operator].
enum class MqttRole : std::uint8_t { daemon, drivers, feeder, person };

// Holds paths, never secrets: one config serves processes that may not read each other's files.
struct MqttAccount {
  std::optional<std::string> username;
  std::optional<Path> password_file;
  std::optional<Path> cert_file;
  std::optional<Path> key_file;
  std::optional<Path> key_password_file;
  bool operator==(const MqttAccount&) const = default;
};

struct MqttSettings {
  std::string url = "tcp://127.0.0.1:1883";  // "tcp://" or "ssl://", a host and a port.
  std::optional<Path> ca_file;               // Without it, the system's authorities.
  std::array<MqttAccount, 4> accounts;       // By role.

  [[nodiscard]] const MqttAccount& account(MqttRole role) const { return accounts.at(static_cast<std::size_t>(role)); }
  [[nodiscard]] bool tls() const { return url.starts_with("ssl://"); }
  bool operator==(const MqttSettings&) const = default;
};

// [mqtt], and [mqtt.drivers], [mqtt.feeder] and [mqtt.operator], which replace its account for that role.
MqttSettings read_mqtt_settings(const Section& root);

}  // namespace pondwatch
