#include "proto/settings/toml_limits.hpp"

#include <algorithm>
#include <optional>
#include <string>

namespace pondwatch {
namespace {

constexpr std::size_t most_key_parts = 16;
constexpr std::size_t most_open_brackets = 16;
constexpr std::size_t most_toml_tables = 100'000;
constexpr std::size_t most_toml_values = 500'000;

// The position after the string that opens at `start`.
std::size_t end_of_toml_string(std::string_view text, std::size_t start) {
  const char quote = text[start];
  const std::string three_quotes(3, quote);
  const bool many_lines = text.substr(start).starts_with(three_quotes);
  for (auto at = start + (many_lines ? 3 : 1); at < text.size(); ++at) {
    if (quote == '"' && text[at] == '\\') {
      ++at;
    } else if (many_lines && text.substr(at).starts_with(three_quotes)) {
      return std::min(text.find_first_not_of(quote, at), text.size());  // Its last letters may be quotes too.
    } else if (!many_lines && (text[at] == quote || text[at] == '\n')) {
      return at + 1;
    }
  }
  return text.size();
}

// Takes the letters outside strings and comments.
class TomlTally {
 public:
  void take(char letter) {
    const bool at_top = open_.empty();
    if (letter == '\n' && at_top) {
      start_key();
    } else if (letter == '.' && in_key_) {
      ++key_parts_;
      ++tables_;
    } else if (letter == '=') {
      in_key_ = false;
      ++values_;
    } else if (letter == '{' || letter == '[') {
      const bool heading = at_top && in_key_;
      if (heading || letter == '{') ++tables_;
      if (!in_key_) ++values_;
      open_ += letter;
      if (letter == '{') start_key();
    } else if ((letter == '}' || letter == ']') && !at_top) {
      open_.pop_back();
      in_key_ = false;
    } else if (letter == ',' && open_.ends_with('{')) {
      start_key();
    } else if (letter == ',') {
      ++values_;
    }
  }

  [[nodiscard]] std::optional<std::string> excess() const {
    if (key_parts_ > most_key_parts) return fmt::format("a key may have at most {} dotted parts", most_key_parts);
    if (open_.size() > most_open_brackets) return fmt::format("brackets may nest at most {} deep", most_open_brackets);
    if (tables_ > most_toml_tables) return fmt::format("a file may hold at most {} tables", most_toml_tables);
    if (values_ > most_toml_values) return fmt::format("a file may hold at most {} values", most_toml_values);
    return std::nullopt;
  }

 private:
  void start_key() {
    in_key_ = true;
    key_parts_ = 1;
  }

  std::string open_;    // The brackets that have not been closed.
  bool in_key_ = true;  // Elsewhere a dot is part of a number.
  std::size_t key_parts_ = 1;
  std::size_t tables_ = 0;
  std::size_t values_ = 0;
};

}  // namespace

Result<> check_toml_limits(std::string_view text) {
  TomlTally tally;
  for (std::size_t at = 0; at < text.size();) {
    if (text[at] == '"' || text[at] == '\'') {
      at = end_of_toml_string(text, at);
    } else if (text[at] == '#') {
      at = text.find('\n', at);
    } else {
      tally.take(text[at++]);
      if (const auto excess = tally.excess()) {
        return bad_input("line {}: {}", 1 + std::ranges::count(text.substr(0, at), '\n'), *excess);
      }
    }
  }
  return {};
}

}  // namespace pondwatch
