#include "proto/settings/syntax_advice.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <regex>

#include "proto/base/strings.hpp"

namespace pondwatch {
namespace {

// nullopt unless it is UTF-8.
std::optional<std::u32string> code_points(std::string_view text) {
  std::u32string points;
  while (!text.empty()) {
    utf8proc_int32_t point = 0;
    const auto size =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &point);
    if (size <= 0) return std::nullopt;
    points.push_back(static_cast<char32_t>(point));
    text.remove_prefix(static_cast<std::size_t>(size));
  }
  return points;
}

std::optional<std::string> saving_advice(std::string_view line) {
  // A NUL is half of a letter in UTF-16.
  if (!code_points(line) || line.find('\0') != std::string_view::npos)
    return "this is not UTF-8; save the file as UTF-8";
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (line.find('\r') != std::string_view::npos) {
    return "lines end in a bare carriage return, as on old Macs; save the file with Unix (LF) or Windows (CRLF) line "
           "ends";
  }
  return std::nullopt;
}

// The line without its comment, and with nothing between its quotes. A quote that is not closed is the last letter.
std::u32string without_texts(const std::u32string& line) {
  std::u32string rest;
  for (std::size_t at = 0; at < line.size() && line[at] != '#'; ++at) {
    rest.push_back(line[at]);
    if (line[at] != '"' && line[at] != '\'') continue;
    at = line.find(line[at], at + 1);
    if (at == std::u32string::npos) break;
    rest.push_back(line[at]);
  }
  return rest;
}

std::string describe_foreign_letter(char32_t letter) {
  const auto category = utf8proc_category(static_cast<utf8proc_int32_t>(letter));
  const auto code = fmt::format("U+{:04X}", static_cast<unsigned>(letter));
  if (category == UTF8PROC_CATEGORY_ZS || category == UTF8PROC_CATEGORY_CF) {
    return fmt::format(
        "there is a no-break space or other invisible character ({}), as in pasted text; retype the line", code);
  }
  if (category == UTF8PROC_CATEGORY_PI || category == UTF8PROC_CATEGORY_PF) {
    return fmt::format(R"(there is a curly quote ({}); use straight ones, as in "text")", code);
  }
  return fmt::format("a full-width or other non-ASCII character ({}) may only stand inside quotes; retype it", code);
}

std::optional<std::string> typing_advice(std::string_view line) {
  constexpr std::size_t longest_line = 1000;  // std::regex recurses for each letter.
  if (line.size() > longest_line) return std::nullopt;
  std::string ascii;
  for (const char32_t letter : without_texts(code_points(trim(line)).value_or(U""))) {
    if (letter > 0x7F) return describe_foreign_letter(letter);
    ascii.push_back(static_cast<char>(letter));
  }
  if (ascii.starts_with("```")) return "``` is a code fence, copied from a chat or a web page; delete such lines";
  if (std::ranges::count(ascii, '"') % 2 != 0) return R"(a quote is not closed; use straight ones, as in "text")";
  static const std::regex decimal_comma(R"(^[^=]*=\s*-?\d+,\d+\s*$)");
  if (std::regex_search(ascii, decimal_comma)) return "write numbers with a decimal point and no commas, as in 1500.5";
  static const std::regex bare_time(R"(=.*\d:\d)");
  if (std::regex_search(ascii, bare_time)) return R"(times and addresses need quotes, as in "06:00")";
  static const std::regex bare_word(R"(^[^=]*=\s*(?!(true|false)\s*$)[A-Za-z/])");
  if (std::regex_search(ascii, bare_word)) return "text needs quotes around it, and true and false are in lower case";
  return std::nullopt;
}

}  // namespace

std::optional<SyntaxAdvice> syntax_advice(std::string_view text, std::size_t failed_line) {
  std::string_view failed;
  // The parser decodes ahead of what it reads, so for these its line may not be the one.
  for (std::size_t number = 1; !text.empty(); ++number) {
    const auto line = text.substr(0, text.find('\n'));
    if (auto words = saving_advice(line)) return SyntaxAdvice{number, std::move(*words)};
    if (number == failed_line) failed = line;
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  if (auto words = typing_advice(failed)) return SyntaxAdvice{failed_line, std::move(*words)};
  return std::nullopt;
}

}  // namespace pondwatch
