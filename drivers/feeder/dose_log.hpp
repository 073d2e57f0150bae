#pragma once

#include "drivers/feeder/rules.hpp"
#include "proto/system/files.hpp"

// A pond's history as one small JSON file with a checksum. It is replaced whole, so a shortened file shows as damaged
// instead of passing for a shorter history.
namespace pondwatch {

std::string format_dose_log(const DoseHistory& history);
// nullopt if it is damaged; an error if a newer release wrote it.
Result<std::optional<DoseHistory>> parse_dose_log(std::string_view text);

// A missing or damaged log gives a history that vouches for no meal before now. A damaged file is kept beside it.
Result<DoseHistory> load_dose_log(const Path& file, Time now);
Result<> save_dose_log(const Path& file, const DoseHistory& history);

}  // namespace pondwatch
