#include "service/workbench/xlsx/cell_formats.hpp"

#include <fmt/chrono.h>

#include <cctype>
#include <cmath>

namespace pondwatch::xlsx {

// From ECMA-376, part 1, 18.8.30. Those from 27 are East Asian and Thai.
Format built_in_format(int id) {
  const auto among = [&](int first, int last) { return id >= first && id <= last; };
  if (among(9, 10)) return Format::percent;
  if (among(18, 21) || among(32, 33) || among(45, 47)) return Format::clock;
  return among(14, 22) || among(27, 36) || among(50, 58) || among(71, 81) ? Format::date : Format::number;
}

Format format_of_code(std::string_view code) {
  // Quoted text, colours and locales in brackets, and the letter after \, _ or * say nothing about the number.
  std::string letters;
  for (std::size_t at = 0; at < code.size() && code[at] != ';'; ++at) {
    if (code[at] == '"' || code[at] == '[') {
      at = std::min(code.find(code[at] == '"' ? '"' : ']', at + 1), code.size());
    } else if (code[at] == '\\' || code[at] == '_' || code[at] == '*') {
      ++at;
    } else {
      letters += static_cast<char>(std::tolower(static_cast<unsigned char>(code[at])));
    }
  }
  const auto has = [&](std::string_view any) { return letters.find_first_of(any) != std::string::npos; };
  if (has("yd")) return Format::date;
  if (has("hs") || code.starts_with("[h")) return Format::clock;
  if (has("m")) return Format::date;
  return has("%") ? Format::percent : Format::number;
}

std::string shown(double value, Format format, bool from_1904) {
  constexpr double last_day = 2'958'465;  // In the year 9999.
  constexpr std::time_t seconds_a_day = 86400;
  if (format == Format::percent) return fmt::format("{:.13g}%", 100 * value);
  if (format == Format::number || !(value >= 0 && value <= last_day)) return fmt::format("{:.15g}", value);
  const std::time_t day_of_1970 = from_1904 ? 24107 : 25569;
  const std::time_t seconds = std::llround(value * seconds_a_day);
  const auto parts = fmt::gmtime(seconds - day_of_1970 * seconds_a_day);
  if (value < 1 || (format == Format::clock && value == 1))
    return value == 1 ? "24:00:00" : fmt::format("{:%H:%M:%S}", parts);
  return seconds % seconds_a_day == 0 ? fmt::format("{:%Y-%m-%d}", parts) : fmt::format("{:%Y-%m-%d %H:%M:%S}", parts);
}

}  // namespace pondwatch::xlsx
