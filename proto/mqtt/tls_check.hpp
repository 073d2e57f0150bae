#pragma once

#include <string>

#include "proto/mqtt/settings.hpp"

namespace pondwatch {

// Paho reports every failure before CONNACK alike. Its TLS error handler hears nothing of a wrong host name or a
// refused client certificate, nor why a certificate is refused. So this makes the same handshake itself and says what
// is wrong with it, within a few seconds. Empty if it finds nothing.
std::string explain_tls_failure(const MqttSettings& settings, const MqttAccount& account,
                                const std::string& key_password);

}  // namespace pondwatch
