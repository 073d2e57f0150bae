#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <vector>

#include "proto/base/strings.hpp"

namespace pondwatch::feed_import {

// What an import tells the user, a line each.
using Notes = std::vector<std::string>;

inline void note_left_out(Notes& notes, std::size_t rows, std::string_view why) {
  if (rows > 0) notes.push_back(fmt::format("left out: {} {}", count_of(rows, "row"), why));
}

}  // namespace pondwatch::feed_import
