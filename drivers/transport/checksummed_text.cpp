#include "drivers/transport/checksummed_text.hpp"

#include <sodium.h>

#include <array>

namespace pondwatch {
namespace {

constexpr std::size_t checksum_digits = 2UL * crypto_shorthash_siphash24_BYTES;

// SipHash-2-4 under a zero key: it guards against accidents, not against people.
std::string checksum_of(std::string_view text) {
  const std::array<unsigned char, crypto_shorthash_siphash24_KEYBYTES> key{};
  std::array<unsigned char, crypto_shorthash_siphash24_BYTES> hash{};
  crypto_shorthash_siphash24(hash.data(), reinterpret_cast<const unsigned char*>(text.data()), text.size(), key.data());
  std::array<char, checksum_digits + 1> digits{};
  return sodium_bin2hex(digits.data(), digits.size(), hash.data(), hash.size());
}

}  // namespace

std::string with_checksum(std::string_view text) { return checksum_of(text).append(" ").append(text); }

std::optional<std::string_view> without_checksum(std::string_view checksummed) {
  if (checksummed.size() <= checksum_digits || checksummed[checksum_digits] != ' ') return std::nullopt;
  const auto text = checksummed.substr(checksum_digits + 1);
  return checksummed.starts_with(checksum_of(text)) ? std::optional(text) : std::nullopt;
}

}  // namespace pondwatch
