#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace pondwatch {

// A column's name taken apart: "WaterTemp_1 (°C)" has the words water, temp, 1 and c.
class Heading {
 public:
  using Terms = std::initializer_list<std::string_view>;

  explicit Heading(std::string_view text);

  [[nodiscard]] const std::string& written() const { return written_; }
  // As `folded` gives it.
  [[nodiscard]] const std::string& text() const { return text_; }
  // Only ASCII makes words, so a degree sign in any encoding just ends one.
  [[nodiscard]] const std::vector<std::string>& words() const { return words_; }
  // How many of the words come before any bracket or comma, where units and serial numbers begin.
  [[nodiscard]] std::size_t leading_words() const { return leading_words_; }
  // A term of ASCII letters must be a whole word. Any other, such as "%" or Chinese, may stand anywhere.
  [[nodiscard]] bool has(Terms terms) const;

 private:
  std::string written_;
  std::string text_;
  std::vector<std::string> words_;
  std::size_t leading_words_ = 0;
};

}  // namespace pondwatch
