#pragma once

#include <string>
#include <string_view>

namespace pondwatch {

// Writes as \u009b whatever a terminal would obey instead of showing: control characters other than tabs and line ends,
// and those that override the direction of writing. Compact JSON keeps its meaning, as that is JSON's own escape.
std::string escape_controls(std::string_view text);

}  // namespace pondwatch
