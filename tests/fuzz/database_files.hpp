#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string>

#include "service/store/schema.hpp"
#include "tests/support/support.hpp"

namespace pondwatch::test {

// A log has a header of 32 bytes. Each frame has one of 24 that ends in the running checksum, and then a page.
inline std::string with_frame_checksums(std::string log) {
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

// The bytes are a database's file, and from the log's magic number on its write-ahead log. Returns the file's path.
inline Path write_database_files(const TempFolder& folder, std::string_view bytes) {
  const auto log_start = std::min(bytes.find("\x37\x7f\x06\x82"), bytes.size());
  folder.write("damaged.db-wal", with_frame_checksums(std::string(bytes.substr(log_start))));
  return folder.write("damaged.db", bytes.substr(0, log_start));
}

}  // namespace pondwatch::test
