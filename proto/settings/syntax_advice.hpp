#pragma once

#include <optional>
#include <string>
#include <string_view>

// Why a text is not TOML, for someone who does not know TOML. The text is never quoted, as it may hold a secret.
namespace pondwatch {

struct SyntaxAdvice {
  std::size_t line = 1;
  std::string words;
};

// For a text that the parser refused at `failed_line`, counted from 1. nullopt unless it is a common slip.
std::optional<SyntaxAdvice> syntax_advice(std::string_view text, std::size_t failed_line);

}  // namespace pondwatch
