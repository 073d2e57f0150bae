#pragma once

#include <functional>
#include <span>
#include <string>

#include "service/farm/farm.hpp"

namespace pondwatch {

using ReplayOutput = std::function<void(std::string_view topic, std::string_view payload)>;

// Runs logged readings through the daemon's logic on their own clock. `logs` has the rows of each of the farm's
// ponds, by time and unscreened.
void replay_logs(const FarmSettings& settings, Models models, std::span<const std::vector<TimedValues>> logs,
                 const ReplayOutput& output);

}  // namespace pondwatch
