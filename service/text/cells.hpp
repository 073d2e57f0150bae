#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

// What the text of a single cell can mean.
namespace pondwatch {

constexpr bool is_ascii_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr bool is_ascii_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

// Full-width forms, typographic spaces and the minus sign as ASCII, and ℃ and ℉ as two characters.
std::string plain_forms(std::string_view text);

// Plain forms in lower case, with one spelling for each accented letter. Bytes that are not UTF-8 are kept.
std::string folded(std::string_view text);

// The same for labels that differ only in what `folded` removes, in spacing, or in a final full stop.
std::string label_key(std::string_view label);

// What is left of a name without letter case, spaces and punctuation.
std::string name_key(std::string_view name);

// Whether the text is UTF-8. Line breaks and other ASCII control characters are allowed.
bool is_utf8(std::string_view text);

// Empty, or a mark such as NA or "--".
bool is_blank_cell(std::string_view text);

// A number, date or time rather than a name.
bool is_value_cell(std::string_view text);

// "1,234" has two readings and "12,5" has one.
struct SpelledNumber {
  std::optional<double> with_point;  // If the point is the decimal mark.
  std::optional<double> with_comma;
};
SpelledNumber read_number(std::string_view text);

// "5,2 mg/L" is "5,2" and "mg/L". Both are empty unless the text is a number and something short after it.
struct NumberAndUnit {
  std::string_view number;
  std::string_view unit;
};
NumberAndUnit split_off_unit(std::string_view text);

// Which decimal marks were seen in numbers that can be read only one way.
struct DecimalEvidence {
  bool point = false;
  bool comma = false;

  void add(const SpelledNumber& number) {
    point = point || (number.with_point && !number.with_comma);
    comma = comma || (number.with_comma && !number.with_point);
  }
};

}  // namespace pondwatch
