#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "proto/base/time.hpp"

namespace pondwatch {

// A line of `replay --messages`.
struct MessageLine {
  Time time;
  std::optional<std::string> topic;  // Without it, the line only moves the clock.
  std::string payload;               // The text of a JSON string; any other value as it is written.
  bool retained = false;
};

// Only the line's frame has to be sound. The payload is passed on unparsed, so that the daemon's own decoders get to
// see a NaN, a nesting that is too deep or a repeated key just as the broker would have delivered it.
Result<MessageLine> parse_message_line(std::string_view line);

}  // namespace pondwatch
