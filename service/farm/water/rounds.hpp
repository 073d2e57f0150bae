#pragma once

#include "proto/settings/farm.hpp"

// When a pond that is read by hand is due to be read.
namespace pondwatch {

// From a round's time until its reading has to be in.
inline constexpr Millis round_may_take = 30min;

// The first round that a reading taken at this time does not count for.
Time round_after(const PondSettings& pond, const Zone& zone, Time reading);

}  // namespace pondwatch
