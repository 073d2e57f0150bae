#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "proto/types/logged.hpp"
#include "service/farm/intake/device_clock.hpp"

namespace pondwatch {

// What is decided about a reading before it is stored or judged: its time, and whether its sensor is flooding.
class SensorGate {
 public:
  static constexpr double messages_per_second = 50;
  static constexpr double burst = 25000;

  // Sets `time` and `undated`. Returns false if the sensor is over its limit.
  bool pass(LoggedReading& logged, Millis steady);

 private:
  struct Sensor {
    DeviceClock clock;
    double allowance = burst;
    Millis heard{};
    // Of its newest reading with a sequence number.
    std::string boot;
    std::int64_t seq = 0;
    Time received;
    std::optional<Time> stamp;
    std::optional<Time> older_since;  // Only lower numbers have come since.

    bool is_newest(const LoggedReading& logged);
  };
  using Sensors = std::map<std::string, Sensor>;

  std::unordered_map<std::string, Sensors> ponds_;
};

}  // namespace pondwatch
