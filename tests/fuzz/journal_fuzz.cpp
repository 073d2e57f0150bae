// Whatever a journal's file holds, the journal opens, and gives back the message that is added next.
#include <sodium/crypto_shorthash.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>

#include "service/store/journal.hpp"
#include "tests/support/support.hpp"

namespace pondwatch {
namespace {

// An entry starts with a checksum (8 bytes), ticket (8), time (8), payload size (4), topic size (2) and flag (2).
std::string with_entry_checksums(std::string bytes) {
  constexpr std::size_t header_bytes = 32;
  constexpr std::array<unsigned char, crypto_shorthash_KEYBYTES> no_key{};
  for (std::size_t start = 0; start + header_bytes <= bytes.size();) {
    auto* entry = reinterpret_cast<unsigned char*>(bytes.data()) + start;
    std::uint32_t payload_bytes = 0;
    std::uint16_t topic_bytes = 0;
    std::memcpy(&payload_bytes, entry + 24, sizeof payload_bytes);
    std::memcpy(&topic_bytes, entry + 28, sizeof topic_bytes);
    const auto size = std::min(header_bytes + topic_bytes + payload_bytes, bytes.size() - start);
    crypto_shorthash(entry, entry + crypto_shorthash_BYTES, size - crypto_shorthash_BYTES, no_key.data());
    start += size;
  }
  return bytes;
}

bool journal_holds(const std::string& entries) {
  const test::TempFolder folder;
  folder.write("1.log", "pondwatch journal 1\n" + entries);
  store::Journal journal(folder.path());
  if (!journal.each_after(0, [](const auto& /*arrival*/) {})) return false;

  const store::Arrival next{journal.last_ticket() + 1, from_epoch_ms(1777876200000), false, "topic", "payload"};
  if (next.ticket == store::Journal::impossible_ticket) return true;
  if (!journal.append(next)) return false;
  journal.seal();
  bool found = false;
  const auto read = store::Journal(folder.path()).each_after(next.ticket - 1, [&](const auto& arrival) {
    found = found || arrival == next;
  });
  return read && found;
}

}  // namespace
}  // namespace pondwatch

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string entries(data, size);
  if (!pondwatch::journal_holds(entries) || !pondwatch::journal_holds(pondwatch::with_entry_checksums(entries))) {
    std::abort();
  }
  return 0;
}
