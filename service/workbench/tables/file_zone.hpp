#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "service/workbench/tables/read_options.hpp"

// Time zones as files and their users write them.
namespace pondwatch {

// "Z", "utc", "+0530", "gmt+08:00" or an abbreviation such as "cest", in lower case. `farm_zone` settles abbreviations
// that several regions use.
std::optional<Millis> read_utc_offset(std::string_view text, const Zone& farm_zone);

// A zone that is always this far from UTC, where there is one.
std::optional<Zone> zone_at_offset(Millis offset);

// How to turn a column's local times into UTC.
struct FileZone {
  std::optional<Millis> offset;  // If set, it is used instead of `zone`.
  Zone zone;
  bool assumed = false;
  std::string description;
};

// An offset in the heading is the logger's own word and wins. Next come --timezone, a zone's name or abbreviation
// in the heading, and the default. An abbreviation that cannot be placed is an error.
Result<FileZone> find_file_zone(std::string_view heading, const ReadOptions& options);

}  // namespace pondwatch
