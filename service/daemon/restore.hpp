#pragma once

#include "service/farm/farm.hpp"
#include "service/store/reader.hpp"

namespace pondwatch {

// Gives a new Farm what the database remembers: probes, recent samples, open incidents, crops and meals.
// Readings from before `trusted_from` are of unknown age.
Result<> restore_farm(Farm& farm, const FarmSettings& settings, const store::Reader& reader, Now now,
                      Time trusted_from);

}  // namespace pondwatch
