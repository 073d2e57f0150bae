#include "service/farm/intake/sensor_gate.hpp"

#include <algorithm>

namespace pondwatch {

// After an outage a driver sends its current reading first, and straight after it the backlog, earlier runs' too.
// Lower numbers that come later than that, or go on for longer than a backlog takes, are a counter that has started
// again.
bool SensorGate::Sensor::is_newest(const LoggedReading& logged) {
  constexpr Millis longest_backlog = 2min;
  constexpr Time earliest_set_clock = std::chrono::sys_days{std::chrono::year{2005} / 1 / 1};
  const auto& reading = logged.reading;
  const auto quiet_for = std::chrono::abs(logged.received - received);
  const bool follows_newer = reading.boot == boot ? reading.seq < seq && quiet_for < longest_backlog : quiet_for < 5s;
  // A wrong clock still gives the order, unless it starts again with each run.
  const bool clock_is_wrong = stamp >= earliest_set_clock && std::chrono::abs(*stamp - received) > 10s;
  if (follows_newer && !(clock_is_wrong && reading.time > stamp)) {
    older_since = older_since.value_or(logged.received);
    if (std::chrono::abs(logged.received - *older_since) < longest_backlog) return false;
  }
  older_since.reset();
  boot = *reading.boot;
  seq = *reading.seq;
  received = logged.received;
  stamp = reading.time;
  return true;
}

bool SensorGate::pass(LoggedReading& logged, Millis steady) {
  constexpr std::size_t most_sensors = 64;
  constexpr Millis clearly_past = 5s;
  auto& sensors = ponds_[logged.pond];
  auto found = sensors.find(logged.reading.sensor);
  if (found == sensors.end()) {
    if (sensors.size() >= most_sensors) {
      std::erase_if(sensors, [&](const auto& entry) { return steady - entry.second.heard > 2h; });
    }
    // A device that makes up a new name for each message shares one allowance.
    found =
        sensors.try_emplace(sensors.size() < most_sensors ? logged.reading.sensor : "", Sensor{.heard = steady}).first;
  }
  auto& sensor = found->second;
  logged.time = sensor.clock.settle(logged.reading, logged.received);
  const bool older = logged.reading.sequenced() && !sensor.is_newest(logged);
  logged.undated = older && logged.reading.time && logged.reading.time != logged.time;
  const auto rested = steady - std::exchange(sensor.heard, steady);
  sensor.allowance = std::min(sensor.allowance + to_seconds(rested) * messages_per_second, burst);
  if (logged.received - logged.time > clearly_past) return true;  // A backlog is no flood.
  if (sensor.allowance < 1) return false;
  --sensor.allowance;
  return true;
}

}  // namespace pondwatch
