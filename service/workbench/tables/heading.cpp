#include "service/workbench/tables/heading.hpp"

#include <algorithm>

#include "proto/base/strings.hpp"
#include "service/text/cells.hpp"

namespace pondwatch {
namespace {

// Splits WaterTemp, DOSat and waterPH, but not pH or mgL.
bool starts_word(std::string_view text, std::size_t at) {
  const auto capital = [&](std::size_t i) { return i < text.size() && text[i] >= 'A' && text[i] <= 'Z'; };
  const auto small = [&](std::size_t i) { return i < text.size() && text[i] >= 'a' && text[i] <= 'z'; };
  if (at == 0 || is_ascii_letter(text[at]) != is_ascii_letter(text[at - 1])) return true;
  if (!is_ascii_letter(text[at])) return !is_ascii_digit(text[at - 1]);
  if (text.substr(at - 1, 2) == "pH" || text.substr(at - 1, 4) == "DOmg") return false;
  return capital(at) && (small(at + 1) || (small(at - 1) && capital(at + 1)));
}

}  // namespace

Heading::Heading(std::string_view text) : written_(text) {
  const auto plain = plain_forms(text);
  text_ = folded(plain);
  const auto small = lower(plain);
  const auto details = plain.find_first_of("([,", 1);
  for (std::size_t at = 0; at < plain.size(); ++at) {
    if (!is_ascii_letter(plain[at]) && !is_ascii_digit(plain[at])) continue;
    if (starts_word(plain, at)) words_.emplace_back();
    words_.back() += small[at];
    if (at < details) leading_words_ = words_.size();
  }
}

bool Heading::has(Terms terms) const {
  return std::ranges::any_of(terms, [&](std::string_view term) {
    if (std::ranges::all_of(term, is_ascii_letter)) return std::ranges::find(words_, term) != words_.end();
    return text_.find(term) != std::string::npos;
  });
}

}  // namespace pondwatch
