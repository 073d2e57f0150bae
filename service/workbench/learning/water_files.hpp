#pragma once

#include <span>
#include <string>
#include <vector>

#include "models/alert/series.hpp"
#include "proto/system/files.hpp"
#include "service/workbench/tables/read_options.hpp"

namespace pondwatch {

// Each file is one pond, named by its stem, with the bands of a preset species. Logs how each was read.
Result<std::vector<alert::WaterSeries>> read_water_series(std::span<const std::string> files, std::string_view species,
                                                          const ReadOptions& options);

}  // namespace pondwatch
