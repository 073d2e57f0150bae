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
      if (in_string) ++nesting.texts;
    } else if (in_string) {
      if (letter == '\\') ++i;  // An escaped quote does not end the string.
    } else if (letter == '[' || letter == '{') {
      nesting.depth = std::max(nesting.depth, ++depth);
      ++nesting.containers;
      ++nesting.values;
    } else if (letter == ',') {
      ++nesting.values;
    } else if (letter == ']' || letter == '}') {
      --depth;
    }
  }
  return nesting;
}

Result<> check_json_file_limits(std::string_view text) {
  constexpr int deepest = 16;
  constexpr std::size_t most_values = 100'000;
  const auto nesting = measure_json_nesting(text);
  if (nesting.depth > deepest) return bad_input("it nests deeper than the limit of {} levels", deepest);
  if (nesting.values > most_values) return bad_input("it holds more than the limit of {} values", most_values);
  return {};
}

}  // namespace pondwatch
