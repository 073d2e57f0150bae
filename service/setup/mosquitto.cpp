#include "service/setup/mosquitto.hpp"

#include <openssl/evp.h>
#include <sodium.h>

#include <algorithm>

#include "proto/base/base64.hpp"

namespace pondwatch::setup {
namespace {

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  randombytes_buf(bytes.data(), bytes.size());
  return bytes;
}

}  // namespace

std::string broker_settings(const BrokerPlan& plan) {
  auto text = fmt::format(R"(# Mosquitto's settings for pondwatch. Edit them freely, then restart the broker.

# With 127.0.0.1, only this box can connect. Without an address, devices on the farm's network can too.
listener {1}{2}

allow_anonymous false
password_file {0}/passwords
acl_file {0}/acl

# Keeps readings while the daemon is away. Each save rewrites the whole queue, so saving more often wears the card.
persistence true
autosave_interval 60
# Beyond this, Mosquitto drops messages and tells no sender. Each takes about 450 bytes of memory.
max_queued_messages 500000
# With the default of 20, a burst crawls.
max_inflight_messages 1000
max_packet_size 65536
set_tcp_nodelay true
)",
                          plan.folder.string(), plan.port, plan.lan ? "" : " 127.0.0.1");
  if (plan.own_user) {
    text += fmt::format("\n# Nobody else can read this folder.\nuser {}\npersistence_location {}/\n", *plan.own_user,
                        plan.folder.string());
  }
  return text;
}

std::string new_broker_password() {
  // People paste it into URLs and devices' forms, where "+", "/" and "=" would need escaping.
  auto password = to_base64(random_bytes(16));
  std::ranges::replace(password, '+', '-');
  std::ranges::replace(password, '/', '_');
  std::erase(password, '=');
  return password;
}

Result<std::string> password_entry(std::string_view account, std::string_view password) {
  constexpr int rounds = 101;  // Mosquitto's own choice. The passwords are random, so more would add nothing.
  constexpr int salt_bytes = 12;
  constexpr int hash_bytes = 64;
  const auto salt = random_bytes(salt_bytes);
  std::string hash(hash_bytes, '\0');
  if (PKCS5_PBKDF2_HMAC(password.data(), static_cast<int>(password.size()),
                        reinterpret_cast<const unsigned char*>(salt.data()), salt_bytes, rounds, EVP_sha512(),
                        hash_bytes, reinterpret_cast<unsigned char*>(hash.data())) != 1) {
    return fail("cannot hash the password of {}", account);
  }
  return fmt::format("{}:$7${}${}${}\n", account, rounds, to_base64(salt), to_base64(hash));
}

}  // namespace pondwatch::setup
