#include "service/text/cells.hpp"

#include <utf8proc.h>

#include <cstdlib>
#include <memory>

#include "proto/base/strings.hpp"

namespace pondwatch {
namespace {

constexpr std::size_t longest_value_bytes = 64;

bool is_all_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char letter) { return static_cast<unsigned char>(letter) < 0x80; });
}

// Unicode's own folding, NFKC, goes too far: it would read the cell "10²" as 102.
std::optional<std::string> plain_form(utf8proc_int32_t code) {
  if (code >= u'！' && code <= u'～') return std::string(1, static_cast<char>(code - u'！' + '!'));
  if (utf8proc_category(code) == UTF8PROC_CATEGORY_ZS) return " ";
  if (code == u'−') return "-";
  if (code == u'℃') return "°C";
  if (code == u'℉') return "°F";
  return std::nullopt;
}

// Thousands as in 1,234,567, or lakhs as in 12,34,567.
bool is_grouped(std::string_view whole, char mark) {
  if (whole.starts_with('-') || whole.starts_with('+')) whole.remove_prefix(1);
  const auto groups = split(whole, mark);
  if (groups.front().empty() || groups.front().size() > 3 || whole.starts_with('0')) return false;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const bool lakh = mark == ',' && i + 1 < groups.size() && groups[i].size() == 2;
    if (!std::ranges::all_of(groups[i], is_ascii_digit) || (i > 0 && groups[i].size() != 3 && !lakh)) return false;
  }
  return true;
}

std::optional<double> read_with_marks(std::string_view text, char decimal, char grouping) {
  const auto end = std::min(text.find(decimal), text.size());
  std::string digits(text.substr(0, end));
  for (const char mark : {grouping, ' ', '\''}) {
    if (digits.find(mark) == std::string::npos) continue;
    if (!is_grouped(digits, mark)) return std::nullopt;
    std::erase(digits, mark);
  }
  if (end < text.size()) digits.append(".").append(text.substr(end + 1));
  return parse_finite(digits);
}

}  // namespace

std::string plain_forms(std::string_view text) {
  if (is_all_ascii(text)) return std::string(text);
  std::string plain;
  while (!text.empty()) {
    utf8proc_int32_t code = 0;  // Negative for a byte of another encoding, which is kept.
    const auto length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
    const auto character = text.substr(0, length > 0 ? static_cast<std::size_t>(length) : 1);
    plain += plain_form(code).value_or(std::string(character));
    text.remove_prefix(character.size());
  }
  return plain;
}

std::string folded(std::string_view text) {
  const auto plain = plain_forms(text);
  if (is_all_ascii(plain)) return lower(plain);
  utf8proc_uint8_t* bytes = nullptr;
  const auto size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(plain.data()), std::ssize(plain), &bytes,
                   static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(bytes, std::free);
  return size < 0 ? lower(plain) : std::string(bytes, bytes + size);
}

std::string label_key(std::string_view label) {
  const auto text = folded(label);
  std::string key;
  for (const auto word : split(text, ' ')) {
    if (!word.empty()) key.append(key.empty() ? "" : " ").append(word);
  }
  for (const std::string_view stop : {".", "。"}) {
    if (key.ends_with(stop)) key.resize(key.size() - stop.size());
  }
  return key;
}

std::string name_key(std::string_view name) {
  auto key = folded(name);
  for (auto at = key.find("°"); at != std::string::npos; at = key.find("°", at)) key.erase(at, 2);
  std::erase_if(key, [](char letter) {
    return static_cast<unsigned char>(letter) < 0x80 && !is_ascii_letter(letter) && !is_ascii_digit(letter) &&
           letter != '%';
  });
  return key;
}

bool is_utf8(std::string_view text) {
  if (is_all_ascii(text)) return true;
  std::string visible(text);
  std::ranges::replace_if(
      visible, [](char letter) { return static_cast<unsigned char>(letter) < 0x20 || letter == 0x7F; }, ' ');
  return printable(visible, visible.size()) == visible;
}

bool is_blank_cell(std::string_view text) {
  if (text.empty()) return true;
  if (text.size() > 6 || is_ascii_digit(text.back())) return false;
  return text.find_first_not_of('-') == std::string_view::npos ||
         is_one_of(lower(text), {"na", "n/a", "n.a.", "#n/a", "nan", "-nan", "null", "none", "\\n", "–", "—", "——"});
}

bool is_value_cell(std::string_view text) {
  if (text.size() > longest_value_bytes || text.find_first_of(";\t") != std::string_view::npos) return false;
  const auto number = read_number(text);
  if (number.with_point || number.with_comma) return true;
  // A date or time begins with up to four digits, as in "2024-05", "6:30" or "2024年5月".
  const auto digits = text.find_first_not_of("0123456789");
  if (digits == 0 || digits > 4 || digits + 1 >= text.size()) return false;
  const auto rest = text.substr(digits);
  return (is_one_of(rest.substr(0, 1), {"-", "/", ".", ":"}) && is_ascii_digit(rest[1])) || rest.starts_with("年");
}

SpelledNumber read_number(std::string_view text) {
  if (text.empty() || text.size() > longest_value_bytes) return {};
  if (const auto value = parse_finite(text)) {
    const auto point = text.find('.');
    if (point == std::string_view::npos) return {value, value};
    const bool may_group_thousands = text.substr(point + 1).size() == 3;
    return {value, may_group_thousands ? read_with_marks(text, ',', '.') : std::nullopt};
  }
  const auto plain = plain_forms(text);
  return {read_with_marks(trim(plain), '.', ','), read_with_marks(trim(plain), ',', '.')};
}

NumberAndUnit split_off_unit(std::string_view text) {
  constexpr std::size_t longest_unit_bytes = 16;
  const auto end = text.find_first_not_of("0123456789+-.,' ");
  if (end == 0 || end == std::string_view::npos || text.size() - end > longest_unit_bytes) return {};
  return {trim(text.substr(0, end)), text.substr(end)};
}

}  // namespace pondwatch
