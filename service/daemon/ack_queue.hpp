#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <tuple>

#include "service/daemon/outbox.hpp"
#include "service/store/streams.hpp"

namespace pondwatch {

// Acknowledgements on their way to the sensors. Few are with the broker at a time, so that a large farm's never fill
// the queue in front of an alert; while one waits, the sensor's next takes its place.
class AckQueue {
 public:
  void add(store::PondAck ack);
  void send(const Publish& publish, std::string_view farm);
  // Whether some wait only for the broker to confirm others.
  [[nodiscard]] bool held_back() const { return !order_.empty() && *unconfirmed_ > 0; }

 private:
  using Key = std::tuple<std::string, std::string, std::string, std::int64_t>;  // Pond, sensor, boot, first number.
  using Waiting = std::map<Key, TelemetryAck>;

  Waiting waiting_;
  std::deque<Waiting::iterator> order_;
  // Counted down by the client's threads, which may outlive this.
  std::shared_ptr<std::atomic<int>> unconfirmed_ = std::make_shared<std::atomic<int>>(0);
};

}  // namespace pondwatch
