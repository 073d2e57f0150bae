#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "proto/settings/farm.hpp"
#include "service/web/backend.hpp"

namespace pondwatch::web {

// The main reason to look at a pond, most urgent first. Unwatched oxygen ranks above every trouble that is not
// severe, because it may hide one that is.
enum class PondPriority : std::uint8_t {
  severe,
  severe_soon,  // By the forecast.
  no_data,
  no_oxygen,
  severe_ahead,  // By the 12-hour outlook.
  medium,
  alert,  // An open alert of medium or worse about something other than the water.
  medium_ahead,
  partly_unknown,
  light,
  normal,
  dry
};
inline constexpr std::array<std::string_view, 12> pond_priority_names{
    "severe", "severe_soon",  "no_data",        "no_oxygen", "severe_ahead", "medium",
    "alert",  "medium_ahead", "partly_unknown", "light",     "normal",       "dry"};

// The level of the lowest oxygen expected.
Level outlook_level(const State& state, const Bands& bands);

PondPriority pond_priority(const State& state, const Bands& bands);

// Most at risk first: by concern, then by how near oxygen is, or is expected to come, to its severe limit. Ponds that
// the farm does not list are dropped.
void sort_by_risk(std::vector<PondSnapshot>& ponds, const FarmSettings& farm);

}  // namespace pondwatch::web
