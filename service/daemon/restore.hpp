#pragma once

#include "service/config/config.hpp"
#include "service/farm/farm.hpp"
#include "service/store/reader.hpp"

namespace pondwatch {

// Gives a new Farm what the database remembers: probes, recent samples, open alerts, crops and meals.
// Readings from before `trusted_from` are of unknown age.
Result<> restore_farm(Farm& farm, const Config& config, const store::Reader& reader, Now now, Time trusted_from);

// Fills the gaps in what the forecasts know of the last days.
Result<> restore_samples(Farm& farm, const FarmSettings& settings, const store::Reader& reader, Time now);

// Ponds that the config lacks, although they were in use lately and have a crop or a water alarm.
Result<std::vector<std::string>> missing_ponds(const Config& config, const store::Reader& reader, Time now);

}  // namespace pondwatch
