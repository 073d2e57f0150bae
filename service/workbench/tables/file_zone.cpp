#include "service/workbench/tables/file_zone.hpp"

#include <algorithm>
#include <array>

#include "proto/base/strings.hpp"
#include "service/text/cells.hpp"
#include "service/workbench/tables/heading.hpp"

namespace pondwatch {
namespace {

struct ZoneAbbreviation {
  std::string_view letters;
  int minutes;
  std::string_view only_in;  // If set, the farm's own zone must start like this.
};

// The first match wins.
// clang-format off
constexpr auto zone_abbreviations = std::to_array<ZoneAbbreviation>({
    {"ist", 120, "Asia/Jerusalem"}, {"ist", 60, "Europe/Dublin"}, {"ist", 330},
    {"cst", 480, "Asia/"}, {"cst", -360, "America/"},
    {"pst", 480, "Asia/Manila"}, {"pst", -480},
    {"bst", 360, "Asia/Dhaka"}, {"bst", 60},
    {"ast", -240, "America/"}, {"ast", 180, "Asia/"},
    // The Americas.
    {"est", -300}, {"edt", -240}, {"cdt", -300}, {"mst", -420}, {"mdt", -360}, {"pdt", -420}, {"adt", -180},
    {"hst", -600}, {"akst", -540}, {"akdt", -480}, {"brt", -180}, {"ect", -300},
    // Europe and Africa.
    {"cet", 60}, {"cest", 120}, {"mez", 60}, {"mesz", 120}, {"eet", 120}, {"eest", 180},
    {"wat", 60}, {"eat", 180}, {"sast", 120},
    // Asia and Oceania.
    {"pkt", 300}, {"ict", 420}, {"wib", 420}, {"wita", 480}, {"sgt", 480}, {"myt", 480}, {"pht", 480}, {"hkt", 480},
    {"jst", 540}, {"kst", 540}, {"awst", 480}, {"aest", 600}, {"aedt", 660}, {"nzst", 720}, {"nzdt", 780}});
// clang-format on

// "+8", "-03", "+0530" or "+05:30".
std::optional<Millis> read_signed_offset(std::string_view text) {
  if (text.size() < 2 || (text[0] != '+' && text[0] != '-')) return std::nullopt;
  std::string digits(text.substr(1));
  if (digits.size() > 3 && digits[digits.size() - 3] == ':') digits.erase(digits.size() - 3, 1);
  if (digits.empty() || digits.size() > 4 || !std::ranges::all_of(digits, is_ascii_digit)) return std::nullopt;
  const int hhmm = std::stoi(digits) * (digits.size() <= 2 ? 100 : 1);
  if (hhmm > 1400 || hhmm % 100 > 59) return std::nullopt;
  return (hhmm / 100 * 1h + hhmm % 100 * 1min) * (text[0] == '-' ? -1 : 1);
}

// The "gmt+08:00" of "date time, gmt+08:00".
std::optional<Millis> offset_in_heading(const Heading& heading) {
  if (!heading.has({"utc", "gmt"})) return std::nullopt;
  const std::string_view text = heading.text();
  auto rest = text.substr(std::min(text.find("utc"), text.find("gmt")) + 3);
  rest = trim(rest.substr(0, rest.find_first_not_of("+-0123456789:. ")));
  return std::ranges::any_of(rest, is_ascii_digit) ? read_signed_offset(rest) : 0ms;
}

// The "Asia/Kolkata" of "Time (Asia/Kolkata)".
std::optional<Zone> zone_in_heading(std::string_view heading) {
  std::string spaced(heading);
  std::ranges::replace_if(
      spaced, [](char letter) { return std::string_view("()[],").find(letter) != std::string_view::npos; }, ' ');
  for (const auto word : split(spaced, ' ')) {
    const auto area = word.substr(0, word.find('/'));
    if (!is_one_of(area, {"Africa", "America", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific"}))
      continue;
    if (const auto zone = Zone::find(word)) return *zone;
  }
  return std::nullopt;
}

FileZone fixed_file_zone(Millis offset, const Zone& otherwise, std::string_view origin) {
  const auto minutes = std::chrono::abs(offset) / 1min;
  const auto shift = fmt::format("{}{:02}:{:02}", offset < 0ms ? '-' : '+', minutes / 60, minutes % 60);
  return {offset, zone_at_offset(offset).value_or(otherwise), false,
          fmt::format("in UTC{} ({})", minutes == 0 ? "" : shift, origin)};
}

Result<FileZone> zone_of_option(const ReadOptions& options) {
  const auto text = lower(options.timezone);
  if (is_one_of(text.substr(0, 3), {"utc", "gmt"}) || text.starts_with('+') || text.starts_with('-')) {
    if (const auto offset = read_utc_offset(text, {}))
      return fixed_file_zone(*offset, options.default_zone, "--timezone");
  }
  const auto zone = PONDWATCH_TRY(Zone::find(options.timezone));
  return FileZone{std::nullopt, zone, false, fmt::format("in {} (--timezone)", zone.name())};
}

}  // namespace

std::optional<Millis> read_utc_offset(std::string_view text, const Zone& farm_zone) {
  if (is_one_of(text, {"z", "utc", "gmt"})) return 0ms;
  if (text.starts_with("utc") || text.starts_with("gmt")) return read_signed_offset(trim(text.substr(3)));
  if (const auto offset = read_signed_offset(text)) return offset;
  for (const auto& known : zone_abbreviations) {
    if (known.letters == text && farm_zone.name().starts_with(known.only_in)) return known.minutes * 1min;
  }
  return std::nullopt;
}

std::optional<Zone> zone_at_offset(Millis offset) {
  if (offset == 0ms) return Zone();
  // The Etc zones count westwards.
  const auto zone = Zone::find(offset == 330min   ? "Asia/Kolkata"
                               : offset == 345min ? "Asia/Kathmandu"
                               : offset == 390min ? "Asia/Yangon"
                               : offset == 570min ? "Australia/Darwin"
                                                  : fmt::format("Etc/GMT{:+g}", -to_hours(offset)));
  return zone ? std::optional(*zone) : std::nullopt;
}

Result<FileZone> find_file_zone(std::string_view heading, const ReadOptions& options) {
  std::optional<FileZone> given;
  if (!options.timezone.empty()) given = PONDWATCH_TRY(zone_of_option(options));
  const Heading words(heading);
  if (const auto offset = offset_in_heading(words)) {
    auto stated = fixed_file_zone(*offset, options.default_zone, "from the header");
    // Times logged in UTC do not tell where the pond is.
    if (*offset == 0ms) stated.zone = options.default_zone;
    if (given) stated.zone = given->zone;
    return stated;
  }
  if (given) return *given;
  if (const auto zone = zone_in_heading(heading)) {
    return FileZone{std::nullopt, *zone, false, fmt::format("in {} (from the header)", zone->name())};
  }
  if (words.has({"北京时间", "北京時間"})) return fixed_file_zone(8h, options.default_zone, "from the header");
  for (const auto& word : words.words()) {
    const bool known =
        std::ranges::find(zone_abbreviations, word, &ZoneAbbreviation::letters) != zone_abbreviations.end();
    if (!known && !is_one_of(word, {"utc", "gmt"})) continue;
    const auto offset = known ? read_utc_offset(word, options.default_zone) : std::nullopt;
    if (!offset) return bad_input("the time zone in \"{}\" is ambiguous; give --timezone", printable(heading));
    return fixed_file_zone(*offset, options.default_zone, "from the header");
  }
  return FileZone{std::nullopt, options.default_zone, true,
                  fmt::format("taken to be in {} (--timezone changes that)", options.default_zone.name())};
}

}  // namespace pondwatch
