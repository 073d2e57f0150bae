// Whatever a database's file and its write-ahead log hold, what is salvaged from them is a sound database.
//
// The input is the file, and then the log from its magic number on.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string>

#include "service/store/integrity.hpp"
#include "service/store/salvage.hpp"
#include "service/store/schema.hpp"
#include "tests/support/support.hpp"

namespace pondwatch {
namespace {

// A log has a header of 32 bytes. Each frame has one of 24 that ends in the running checksum, and then a page.
std::string with_frame_checksums(std::string log) {
  std::array<std::uint32_t, 2> sum{};
  const auto add = [&](std::size_t start, std::size_t count) {
    for (auto offset = start; offset < start + count; offset += 8) {
      std::array<std::uint32_t, 2> words{};
      std::memcpy(words.data(), log.data() + offset, 8);
      sum[0] += words[0] + sum[1];
      sum[1] += words[1] + sum[0];
    }
  };
  if (log.size() >= 32) add(0, 24);
  for (std::size_t frame = 32; frame + 24 + store::page_bytes <= log.size(); frame += 24 + store::page_bytes) {
    add(frame, 8);
    add(frame + 24, store::page_bytes);
    const std::array big_endian{__builtin_bswap32(sum[0]), __builtin_bswap32(sum[1])};
    std::memcpy(log.data() + frame + 16, big_endian.data(), 8);
  }
  return log;
}

// Throws unless it does.
void salvage_holds(std::string_view bytes) {
  const auto log_start = std::min(bytes.find("\x37\x7f\x06\x82"), bytes.size());
  const test::TempFolder folder;
  const auto file = folder.write("damaged.db", bytes.substr(0, log_start));
  folder.write("damaged.db-wal", with_frame_checksums(std::string(bytes.substr(log_start))));
  const auto fresh = store::empty_database(store::newest_format());
  fresh->execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", store::application_id,
                             store::newest_format()));
  store::salvage(file, *fresh);
  store::check_integrity(*fresh);
}

}  // namespace
}  // namespace pondwatch

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  pondwatch::salvage_holds({data, size});
  return 0;
}
