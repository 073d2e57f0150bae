#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace pondwatch {

// A file built into the executable by pondwatch_embed() in CMake.
struct EmbeddedFile {
  std::string_view name;  // Without its folder.
  std::string_view content;
};

inline std::optional<std::string_view> find_embedded(std::span<const EmbeddedFile> files, std::string_view name) {
  for (const auto& file : files) {
    if (file.name == name) return file.content;
  }
  return std::nullopt;
}

}  // namespace pondwatch
