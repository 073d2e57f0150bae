#pragma once

#include <cstddef>
#include <string_view>

#include "proto/base/result.hpp"

namespace pondwatch {

struct JsonNesting {
  int depth = 0;               // Of the deepest array or object.
  std::size_t containers = 0;  // Arrays and objects in all.
  std::size_t texts = 0;       // Strings, keys among them.
  std::size_t values = 0;      // In arrays and objects, of which an empty one counts as holding one.
};

// For refusing a text before it is parsed: a parsed array or object costs far more memory than the two bytes that
// spell it, and copying or printing a deep one overflows the stack. The text need not be valid JSON.
JsonNesting measure_json_nesting(std::string_view text);

// The limits of the small files that pondwatch keeps for itself, such as accounts. The error names the one passed.
Result<> check_json_file_limits(std::string_view text);

}  // namespace pondwatch
