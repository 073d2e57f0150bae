#pragma once

#include "service/workbench/tables/oxygen_rows.hpp"

// Several ponds' readings must not be taken for one pond's.
namespace pondwatch {

// Whether a label in a file means the pond: "North 1." is north-1.
bool is_same_pond(std::string_view label, std::string_view pond);

// Those of `rows` that are the wanted pond's, all by rising time. A column tells ponds apart if its name says so, or
// if its labels take turns as ponds on a round do. Fails if there are several and none is the wanted one.
Result<std::vector<std::uint32_t>> rows_of_pond(LogColumns& columns, std::vector<std::uint32_t> rows,
                                                const LogValues& log);

}  // namespace pondwatch
