#include "proto/base/controls.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

namespace pondwatch {
namespace {

bool steers_terminal(utf8proc_int32_t code) {
  if (code == '\t' || code == '\n' || code == '\r') return false;
  const bool control = code < 0x20 || (code >= 0x7F && code <= 0x9F);
  const bool sets_direction = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return control || sets_direction;
}

}  // namespace

std::string escape_controls(std::string_view text) {
  std::string escaped;
  std::size_t copied = 0;
  for (std::size_t at = 0, length = 1; at < text.size(); at += length) {
    const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data()) + at;
    utf8proc_int32_t code = *bytes;
    const auto decoded = code < 0x80 ? 1 : utf8proc_iterate(bytes, std::ssize(text.substr(at)), &code);
    if (decoded <= 0) code = *bytes;  // As a terminal that is not set to UTF-8 reads it.
    length = decoded <= 0 ? 1 : static_cast<std::size_t>(decoded);
    if (!steers_terminal(code)) continue;
    escaped.append(text.substr(copied, at - copied)).append(fmt::format("\\u{:04x}", code));
    copied = at + length;
  }
  escaped.append(text.substr(copied));
  return escaped;
}

}  // namespace pondwatch
