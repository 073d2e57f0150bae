#pragma once

#include <optional>

#include "proto/devices/units.hpp"
#include "service/workbench/tables/heading.hpp"

// What a column's name says that it holds.
namespace pondwatch {

// Below 0: something about time that dates no row. 0: nothing. 1: when a server saw the row. 2: a time. 3: "time".
int rank_time_name(const Heading& heading);

// "Pond", "Cage no." and the like.
bool names_pond(const Heading& heading);
// "Site name" and the like: a place that may be one pond, or hold several.
bool names_site(const Heading& heading);

// About a measurement rather than the measurement, as a flag or a minimum is.
bool is_side_column(const Heading& heading);
bool names_quantity(const Heading& heading, Quantity quantity);
std::optional<Quantity> named_quantity(const Heading& heading);
// Too uncertain to read, too likely to pass over: "DO min", or mg/L under a word that we do not know.
bool may_name_oxygen(const Heading& heading);
// Of a temperature: whether it is the thermometer inside another probe.
bool names_other_probe(const Heading& heading);

// nullopt if it names none. `Unit::other` if the values would be misread: in a unit that is not converted, or by
// another weight, as nitrite as NO2 is.
std::optional<sources::Unit> unit_in_heading(const Heading& heading, Quantity quantity);
// Whether it says "as N" or the like.
bool states_basis(const Heading& heading, Quantity quantity);

}  // namespace pondwatch
