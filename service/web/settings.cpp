#include "service/web/settings.hpp"

#include <arpa/inet.h>

#include <charconv>

#include "proto/base/strings.hpp"

namespace pondwatch::web {
namespace {

std::optional<int> parse_port(std::string_view text) {
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), port);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return port;
}

std::optional<TlsFiles> read_tls_files(const Section& http) {
  const auto certificate = http.path("tls_certificate");
  const auto key = http.path("tls_key");
  if (certificate && key) return TlsFiles{*certificate, *key};
  if (certificate) http.reject("tls_certificate", "needs tls_key beside it");
  if (key) http.reject("tls_key", "needs tls_certificate beside it");
  return std::nullopt;
}

}  // namespace

std::optional<Authority> parse_authority(std::string_view text) {
  const bool bracketed = text.starts_with('[');
  const auto end = bracketed ? text.find(']') : std::min(text.find(':'), text.size());
  if (end == std::string_view::npos) return std::nullopt;

  Authority authority{lower(bracketed ? text.substr(1, end - 1) : text.substr(0, end)), std::nullopt};
  const bool plain_name =
      !authority.host.empty() &&
      authority.host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_") == std::string::npos;
  if (bracketed ? !is_ip_address(authority.host) : !plain_name) return std::nullopt;

  const auto rest = text.substr(bracketed ? end + 1 : end);
  if (rest.empty()) return authority;
  if (rest.front() == ':') authority.port = parse_port(rest.substr(1));
  if (!authority.port) return std::nullopt;
  return authority;
}

bool is_ip_address(const std::string& host) {
  in6_addr address{};
  return inet_pton(AF_INET, host.c_str(), &address) == 1 || inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

bool is_loopback(const std::string& host) {
  return host == "localhost" || host == "::1" || (host.starts_with("127.") && is_ip_address(host));
}

HttpSettings read_http_settings(const Section& root) {
  const auto http = root.table("http");
  HttpSettings settings;
  settings.enabled = http.flag("enabled").value_or(true);
  if (const auto listen = http.text("listen")) {
    if (const auto authority = parse_authority(*listen); authority && authority->port) {
      settings.host = authority->host;
      settings.port = *authority->port;
    } else {
      http.reject("listen", R"(expected an address and a port, such as "127.0.0.1:8080" or "[::]:8080")");
    }
  }
  settings.tls = read_tls_files(http);
  for (const auto& name : http.texts("host_names").value_or(std::vector<std::string>{})) {
    if (const auto authority = parse_authority(name); authority && !authority->port) {
      settings.host_names.push_back(authority->host);
    } else {
      http.reject("host_names", fmt::format(R"("{}" is not a bare name such as "ponds.example.org")", printable(name)));
    }
  }
  return settings;
}

}  // namespace pondwatch::web
