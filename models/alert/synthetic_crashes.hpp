#pragma once

#include <vector>

#include "models/alert/series.hpp"
#include "proto/base/random.hpp"

namespace pondwatch::alert {

// Made-up ponds with quiet probes, in which a quantity runs away steadily at any hour, as after a failed pump or a
// spill. Real logs hold almost none of that, and a network trained on them alone takes such a fall for noise.
std::vector<WaterSeries> synthetic_crash_ponds(Quantity quantity, SeededRandom& random);

}  // namespace pondwatch::alert
