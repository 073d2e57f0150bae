#include "service/farm/intake/sensor_gate.hpp"

#include <algorithm>

namespace pondwatch {

// After an outage a driver sends its current reading first, and straight after it the backlog, earlier runs' too.
// Lower numbers that go on for longer than a backlog takes are a counter that has started again.
bool SensorGate::Sensor::is_newest(const LoggedReading& logged) {
  constexpr Millis longest_backlog = 2min;
  const auto& reading = logged.reading;
  // A clock that is ahead still gives the order. One that is behind may have started again with each run.
  const bool stamped_later = stamp && reading.time > stamp && reading.time > logged.received;
  const bool follows_newer =
      reading.boot == boot ? reading.seq < seq : std::chrono::abs(logged.received - received) < 5s;
  if (follows_newer && !stamped_later) {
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
