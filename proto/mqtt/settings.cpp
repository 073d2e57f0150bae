#include "proto/mqtt/settings.hpp"

#include <charconv>

#include "proto/base/strings.hpp"

namespace pondwatch {
namespace {

// In Paho's spelling and with its port, or nullopt.
std::optional<std::string> normal_broker_url(std::string_view url) {
  const auto separator = url.find("://");
  if (separator == std::string_view::npos) return std::nullopt;
  const auto scheme = lower(url.substr(0, separator));
  const bool tls = scheme == "ssl" || scheme == "mqtts" || scheme == "tls";
  if (!tls && scheme != "tcp" && scheme != "mqtt") return std::nullopt;

  auto host = url.substr(separator + 3);
  if (host.ends_with('/')) host.remove_suffix(1);
  std::uint16_t port = tls ? 8883 : 1883;
  if (const auto colon = host.rfind(':'); colon != std::string_view::npos && !host.ends_with(']')) {
    const auto [end, error] = std::from_chars(host.begin() + colon + 1, host.end(), port);
    if (error != std::errc{} || end != host.end() || port == 0) return std::nullopt;
    host = host.substr(0, colon);
  }
  if (host.empty() || host.find_first_of("/?# ") != std::string_view::npos || printable(host, 255) != host)
    return std::nullopt;
  return fmt::format("{}://{}:{}", tls ? "ssl" : "tcp", host, port);
}

// A role that names a user or a certificate takes nothing of the daemon's, whose secrets it may not read.
MqttAccount read_mqtt_account(const Section& section, const MqttAccount& inherited, bool tls) {
  const MqttAccount account{section.text("username"), section.path("password_file"), section.path("cert_file"),
                            section.path("key_file"), section.path("key_password_file")};
  if (account.password_file && !account.username) section.reject("password_file", "needs a username too");
  if (account.cert_file && !account.key_file) section.reject("cert_file", "needs a key_file too");
  if (account.key_file && !account.cert_file) section.reject("key_file", "needs a cert_file too");
  if (account.key_password_file && !account.key_file) section.reject("key_password_file", "needs a key_file too");
  if (account.cert_file && !tls) section.reject("cert_file", "needs a url that starts with ssl://");
  return account == MqttAccount{} ? inherited : account;
}

}  // namespace

MqttSettings read_mqtt_settings(const Section& root) {
  const auto section = root.table("mqtt");
  MqttSettings settings;
  // The URL is never quoted back: it might hold a password.
  const auto url = section.text("url").value_or(settings.url);
  if (url.find('@') != std::string::npos) {
    section.reject("url", "must not hold a user or password, as it is logged; use username and password_file");
  } else if (auto normal = normal_broker_url(url)) {
    settings.url = std::move(*normal);
  } else {
    section.reject("url", "must look like tcp://127.0.0.1:1883, or ssl://broker.example:8883 for TLS");
  }
  settings.ca_file = section.path("ca_file");
  if (settings.ca_file && !settings.tls()) section.reject("ca_file", "needs a url that starts with ssl://");

  const auto daemon = read_mqtt_account(section, {}, settings.tls());
  const auto role = [&](std::string_view key) { return read_mqtt_account(section.table(key), daemon, settings.tls()); };
  settings.accounts = {daemon, role("drivers"), role("feeder"), role("operator")};
  return settings;
}

}  // namespace pondwatch
