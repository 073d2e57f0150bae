#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <vector>

namespace pondwatch::feed_import {

// What an import tells the user, a line each.
using Notes = std::vector<std::string>;

// "1 row" or "2 rows".
inline std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

inline void note_left_out(Notes& notes, std::size_t rows, std::string_view why) {
  if (rows > 0) notes.push_back(fmt::format("left out: {} {}", counted(rows, "row"), why));
}

}  // namespace pondwatch::feed_import
