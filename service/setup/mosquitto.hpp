#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "proto/system/files.hpp"

namespace pondwatch::setup {

struct BrokerPlan {
  Path folder;  // Absolute. Holds the passwords and the access list.
  int port = 1883;
  bool lan = false;
  // For a broker that this user starts by hand. Without it, the settings are a part of the system's Mosquitto's.
  std::optional<std::string> own_user;
};

std::string broker_settings(const BrokerPlan& plan);

// 128 random bits, short enough for a Tasmota's password field.
std::string new_broker_password();

// A line of Mosquitto's password_file, as mosquitto_passwd would write it.
Result<std::string> password_entry(std::string_view account, std::string_view password);

}  // namespace pondwatch::setup
