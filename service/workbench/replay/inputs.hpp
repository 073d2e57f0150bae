#pragma once

#include <iosfwd>
#include <span>

#include "service/workbench/replay/virtual_daemon.hpp"

// The two ways to feed a virtual daemon.
namespace pondwatch {

// `logs` has the rows of each of the farm's ponds, by time and unscreened. Each arrives as telemetry at its own time.
Result<> replay_logs(const ReplaySetup& setup, std::span<const std::vector<TimedValues>> logs, std::ostream& out);

// Reads a line at a time, and answers each clock line before it reads on. `source` names the input in errors.
Result<> replay_messages(const ReplaySetup& setup, std::istream& in, std::string_view source, std::ostream& out);

}  // namespace pondwatch
