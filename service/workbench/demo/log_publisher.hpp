#pragma once

#include <deque>
#include <map>
#include <span>
#include <string>

#include "proto/mqtt/client.hpp"
#include "proto/types/reading.hpp"

namespace pondwatch {

// Publishes logged readings as a probe would have: each when a clock reaches its time, and faults as they were.
class LogPublisher {
 public:
  LogPublisher(std::string farm, std::string sensor) : farm_(std::move(farm)), sensor_(std::move(sensor)) {}

  // `rows` are by rising time, and later than those added for the pond before.
  void add(std::string_view pond, std::span<const TimedValues> rows);
  // A reading that the client cannot take stays for the next call.
  void publish_until(Time now, MqttClient& client);

  [[nodiscard]] std::size_t published() const { return published_; }
  [[nodiscard]] std::size_t waiting() const;

 private:
  std::string farm_;
  std::string sensor_;
  std::map<std::string, std::deque<TimedValues>> by_topic_;
  std::size_t published_ = 0;
};

// Moves a log by whole days, which keeps its nights at night, so that it begins within a day of `start`.
std::chrono::days move_to_start(std::span<TimedValues> rows, Time start);

}  // namespace pondwatch
