#pragma once

#include <vector>

#include "service/cli/command.hpp"
#include "service/workbench/tables/read_options.hpp"

namespace pondwatch {

// A command's own options, followed by --column, --date-format, --timezone and --encoding.
std::vector<Option> with_reader_options(std::vector<Option> own, ReadOptions& target);

}  // namespace pondwatch
