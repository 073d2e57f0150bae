#pragma once

#include "service/cli/command.hpp"
#include "service/config/config.hpp"
#include "service/workbench/tables/read_options.hpp"

// Options that several commands take.
namespace pondwatch {

// --config, and the file that it names: by default the package's.
Option config_option();
std::string& config_file();

// A Command::run that loads that file and calls run(config, options...).
template <class Run, class... Options>
std::function<Result<>()> with_config(Run run, const Options&... options) {
  return [run, &options...]() -> Result<> {
    const auto config = PONDWATCH_TRY(load_config(config_file()));
    return run(config, options...);
  };
}

// A command's own options, followed by those that say how to read a file, such as --column.
std::vector<Option> with_reader_options(std::vector<Option> own, ReadOptions& target);

// RFC 3339, or "2026-03-01", "2026-03-01 06:00" or "2026-03-01 06:00:30" in the farm's zone.
Result<Time> parse_typed_time(std::string_view text, const Zone& zone);

}  // namespace pondwatch
