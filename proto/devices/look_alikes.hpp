#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "proto/devices/formats.hpp"

// Names that sound like the water's quantities, and may not be.
namespace pondwatch::sources {

// Whether a word of the name says that it is about the air, the device itself, a setting or a switch.
bool names_something_else(std::string_view name);

// The quantity that a name which was not recognised seems to be about, as "tilapia_tank_oxygen" does.
std::optional<Quantity> resembled_quantity(std::string_view name);

// Every humidity sensor has a thermometer. A plain "temperature" beside a humidity is that one, unless another says so.
void leave_out_air_temperatures(std::vector<Field>& fields);

}  // namespace pondwatch::sources
