#include "proto/base/json_nesting.hpp"

#include <algorithm>

namespace pondwatch {

JsonNesting measure_json_nesting(std::string_view text) {
  JsonNesting nesting;
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (letter == '\\') ++i;  // An escaped quote does not end the string.
    } else if (letter == '[' || letter == '{') {
      nesting.depth = std::max(nesting.depth, ++depth);
      ++nesting.containers;
    } else if (letter == ']' || letter == '}') {
      --depth;
    }
  }
  return nesting;
}

}  // namespace pondwatch
