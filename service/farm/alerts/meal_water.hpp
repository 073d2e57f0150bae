#pragma once

#include "service/farm/alerts/alert_book.hpp"
#include "service/farm/feeding/water_cuts.hpp"
#include "service/farm/water/water.hpp"

namespace pondwatch {

// The alarms' verdict on a pond's water, so that meals need none of their own.
MealWater water_for_meals(const PondSettings& pond, const Water& water, const AlertBook& book, Now now);

}  // namespace pondwatch
