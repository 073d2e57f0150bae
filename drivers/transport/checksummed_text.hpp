#pragma once

#include <optional>
#include <string>
#include <string_view>

// Text that shows whether flash memory has damaged it.
namespace pondwatch {

// 16 hex digits of checksum, a space, and the text.
std::string with_checksum(std::string_view text);
// The text, if it is whole.
std::optional<std::string_view> without_checksum(std::string_view checksummed);

}  // namespace pondwatch
