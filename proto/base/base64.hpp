#pragma once

#include <optional>
#include <string>
#include <string_view>

// RFC 4648's standard alphabet, with padding.
namespace pondwatch {

std::string to_base64(std::string_view bytes);
// nullopt unless the whole text is base64.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace pondwatch
