#pragma once

#include <string>
#include <vector>

#include "proto/base/time.hpp"

namespace pondwatch {

// What a user can say about a file that does not speak for itself. Empty means "not given".
struct ReadOptions {
  std::vector<std::string> columns;  // Each "field=NAME", such as "do_mg_l=field3".
  std::string date_format;           // "dmy", "mdy", "ymd", or a pattern such as "%d/%m/%Y %H:%M".
  std::string timezone;              // For times without an offset. Wins over a header's "IST", not its "GMT+8".
  std::string encoding;              // An iconv name.
  std::string pond;                  // Whose rows to take from a water log of several ponds.
  Zone default_zone;                 // Where neither `timezone` nor the file gives one: the farm's zone, else UTC.
};

}  // namespace pondwatch
