#include "service/workbench/learning/water_files.hpp"

#include "proto/system/log.hpp"
#include "proto/types/species.hpp"
#include "service/workbench/tables/water_log.hpp"

namespace pondwatch {

Result<std::vector<alert::WaterSeries>> read_water_series(std::span<const std::string> files, std::string_view species,
                                                          const ReadOptions& options) {
  const auto bands = PONDWATCH_TRY(find_species(species)).bands;
  std::vector<alert::WaterSeries> ponds;
  for (const Path file : files) {
    auto water = PONDWATCH_TRY(read_water_log(file, options));
    for (const auto& line : water.description) log::info("{}: {}", file.filename().string(), line);
    if (water.zone_assumed) {
      log::warning("{}: times are taken as they stand, in {}; give --timezone if the pond's clock is another",
                   file.filename().string(), water.zone.name());
    }
    ponds.push_back({file.stem().string(), water.zone, bands, {}});
    ponds.back().add_readings(screened(std::move(water.rows)));
  }
  return ponds;
}

}  // namespace pondwatch
