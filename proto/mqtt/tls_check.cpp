#include "proto/mqtt/tls_check.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <memory>
#include <system_error>

namespace pondwatch {
namespace {

constexpr int tls_check_timeout_s = 3;
constexpr int tls_check_nap_ms = 50;

// The root cause among OpenSSL's queued errors.
std::string openssl_reason() {
  const auto code = ERR_peek_error();
  const char* text = ERR_reason_error_string(code);
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) return std::generic_category().message(ERR_GET_REASON(code));
  return text == nullptr ? "no answer" : text;
}

std::string load_tls_files(SSL_CTX* context, const MqttSettings& settings, const MqttAccount& account) {
  if (!settings.ca_file) {
    SSL_CTX_set_default_verify_paths(context);
  } else if (SSL_CTX_load_verify_file(context, settings.ca_file->c_str()) != 1) {
    return fmt::format("cannot use ca_file {}: {}", settings.ca_file->string(), openssl_reason());
  }
  if (account.cert_file && SSL_CTX_use_certificate_chain_file(context, account.cert_file->c_str()) != 1) {
    return fmt::format("cannot use cert_file {}: {}", account.cert_file->string(), openssl_reason());
  }
  if (account.key_file && SSL_CTX_use_PrivateKey_file(context, account.key_file->c_str(), SSL_FILETYPE_PEM) != 1) {
    return fmt::format("cannot use key_file {}: {}; check it, and key_password_file if it is encrypted",
                       account.key_file->string(), openssl_reason());
  }
  return {};
}

}  // namespace

std::string explain_tls_failure(const MqttSettings& settings, const MqttAccount& account,
                                const std::string& key_password) {
  ERR_clear_error();
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
  if (!context) return {};
  std::string password = key_password;
  SSL_CTX_set_default_passwd_cb_userdata(context.get(), password.data());
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  if (auto problem = load_tls_files(context.get(), settings, account); !problem.empty()) return problem;

  const std::unique_ptr<BIO, decltype(&BIO_free_all)> link(BIO_new_ssl_connect(context.get()), BIO_free_all);
  if (!link) return {};
  const auto address = settings.url.substr(settings.url.find("://") + 3);
  BIO_set_conn_hostname(link.get(), address.c_str());
  std::string host = address.substr(0, address.rfind(':'));
  std::erase_if(host, [](char letter) { return letter == '[' || letter == ']'; });
  SSL* session = nullptr;
  BIO_get_ssl(link.get(), &session);
  SSL_set1_host(session, host.c_str());
  SSL_set_tlsext_host_name(session, host.c_str());

  // The socket comes first and by itself, so that an unreachable broker is not blamed on TLS.
  BIO_set_nbio(BIO_next(link.get()), 1);
  if (BIO_do_connect_retry(BIO_next(link.get()), 1, tls_check_nap_ms) != 1) return {};
  const auto deadline = ::time(nullptr) + tls_check_timeout_s;
  const auto wait_to_retry = [&] {
    return BIO_should_retry(link.get()) && BIO_wait(link.get(), deadline, tls_check_nap_ms) == 1;
  };
  bool handshake_done = BIO_do_handshake(link.get()) == 1;
  while (!handshake_done && wait_to_retry()) handshake_done = BIO_do_handshake(link.get()) == 1;
  if (const auto verdict = SSL_get_verify_result(session); verdict != X509_V_OK) {
    return fmt::format(
        "its certificate is refused: {}. It has to be valid for \"{}\" at this box's date, and signed by {}",
        X509_verify_cert_error_string(verdict), host,
        settings.ca_file ? settings.ca_file->string() : "a system authority (or set ca_file)");
  }
  if (!handshake_done)
    return fmt::format("the TLS handshake failed: {}. Check that this port speaks TLS", openssl_reason());

  // Under TLS 1.3 a broker's verdict on our certificate comes after the handshake.
  char byte = 0;
  while (BIO_read(link.get(), &byte, 1) <= 0 && wait_to_retry()) continue;
  if (ERR_GET_LIB(ERR_peek_error()) != ERR_LIB_SSL) return {};
  return fmt::format("it refuses our certificate, or wants one: {}. Check cert_file and key_file", openssl_reason());
}

}  // namespace pondwatch
