#pragma once

#include <cstddef>
#include <string_view>

namespace pondwatch {

struct JsonNesting {
  int depth = 0;               // Of the deepest array or object.
  std::size_t containers = 0;  // Arrays and objects in all.
};

// For refusing a text before it is parsed: a parsed array or object costs far more memory than the two bytes that
// spell it, and copying or printing a deep one overflows the stack. The text need not be valid JSON.
JsonNesting measure_json_nesting(std::string_view text);

}  // namespace pondwatch
