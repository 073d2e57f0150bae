#pragma once

#include <atomic>
#include <iosfwd>

#include "drivers/runner/settings.hpp"
#include "proto/mqtt/settings.hpp"
#include "proto/system/clock.hpp"

namespace pondwatch {

// Polls, spools and publishes until `stop` is set.
Result<> run_drivers(const FarmSettings& farm, const MqttSettings& mqtt, const DriverSettings& settings,
                     const Clock& clock, const std::atomic<bool>& stop);

// Reads each probe and prints its telemetry line, in the config's order. Logs what each answered or what to check,
// and fails if a probe did not give what it is there for. Touches neither the broker nor the spool.
Result<> read_probes_once(const FarmSettings& farm, const DriverSettings& settings, std::ostream& out);

}  // namespace pondwatch
