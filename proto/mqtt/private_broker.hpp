#pragma once

#include <optional>
#include <string>

#include "proto/mqtt/settings.hpp"
#include "proto/system/child_process.hpp"

namespace pondwatch {

// A loopback port that nothing listens on just now.
Result<int> free_port();
bool port_is_open(int port);

struct BrokerOptions {
  bool persistence = false;  // Sessions and retained messages survive a clean stop.
  bool tuned = true;         // Long queues and a wide window; otherwise Mosquitto's own defaults.
  bool anonymous = true;
  std::string extra;  // More lines of mosquitto.conf, after the listener.
  int port = 0;       // 0: a free one.
};

// A Mosquitto of our own on loopback, for the demo and tests. It ends with this object.
class PrivateBroker {
 public:
  // Keeps its config, log and data in `folder`. Returns once it accepts connections.
  static Result<PrivateBroker> start(const Path& folder, const BrokerOptions& options = {});

  [[nodiscard]] int port() const { return port_; }
  [[nodiscard]] std::string url() const;
  [[nodiscard]] MqttSettings settings() const;
  [[nodiscard]] std::string log() const;

  void stop();
  void kill();
  // On the same port, after a clean stop if it still runs.
  Result<> restart();

 private:
  PrivateBroker(Path folder, int port) : folder_(std::move(folder)), port_(port) {}

  Path folder_;
  int port_;
  std::optional<ChildProcess> process_;
};

}  // namespace pondwatch
