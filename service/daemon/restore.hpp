#pragma once

#include "service/config/config.hpp"
#include "service/farm/farm.hpp"
#include "service/store/reader.hpp"

namespace pondwatch {

// Gives a new Farm what the database remembers: probes, recent samples, open alerts, crops and meals. The samples,
// crops and meals of a pond that `before` has are taken from there, which is far quicker. Readings from before
// `trusted_from` are of unknown age.
Result<> restore_farm(Farm& farm, const Config& config, const store::Reader& reader, const Farm* before, Now now,
                      Time trusted_from);

// What the daemon keeps in memory of a pond's records and meals.
Result<PondRecords::Kept> read_books(const Config& config, const PondSettings& pond, const store::Reader& reader,
                                     Time now);
// For the forecasts.
void remember(WaterHistory& history, const store::Sample& sample);

// Ponds that the config lacks, although they were in use lately and have a crop or a water alarm.
Result<std::vector<std::string>> missing_ponds(const Config& config, const store::Reader& reader, Time now);

}  // namespace pondwatch
