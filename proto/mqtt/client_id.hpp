#pragma once

#include <optional>
#include <string>

#include "proto/mqtt/settings.hpp"

// A broker gives a session to whoever names its client id, under any account. Mosquitto 2.0 can tie ids to accounts
// only by allowing each account one connection, so a service keeps its session by having an id that nobody can guess.
namespace pondwatch {

// Holds the secret end of the account's client ids, and lies beside its password.
Path client_id_file(const Path& password_file);

// `plain_id` with that ending; nullopt if the account has no such file.
Result<std::optional<std::string>> secret_client_id(const MqttAccount& account, const std::string& plain_id);

}  // namespace pondwatch
