#pragma once

#include <string_view>

#include "proto/base/result.hpp"

namespace pondwatch {

// Refuses a text before it is parsed, giving the line and the limit. The parser recurses for each part of a key,
// searches a list of the tables so far for each new one, and needs 200 bytes for a value that is spelt in four.
// The text need not be valid TOML.
Result<> check_toml_limits(std::string_view text);

}  // namespace pondwatch
