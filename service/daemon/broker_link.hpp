#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "proto/devices/decoder.hpp"
#include "proto/mqtt/client.hpp"
#include "proto/system/clock.hpp"
#include "service/config/config.hpp"
#include "service/daemon/inbox.hpp"

namespace pondwatch {

// The daemon's connection: what it subscribes to, its status topic, and how long the broker has been there or gone.
class BrokerLink {
 public:
  // Connects on start().
  BrokerLink(const Config& config, Inbox& inbox, Clock clock);

  void start() { client_.start(); }
  void reconfigure(const Config& config);
  MqttClient& client() { return client_; }

  // From the loop, with the number of messages that it took. Returns whether a connection was made since the last call.
  bool observe(Millis real, std::size_t messages);
  // Whether it has sent all that it had queued for us.
  [[nodiscard]] bool settled(Millis real) const { return up_since_ && real - busy_at_ >= 1s; }
  // Once it has been gone for longer than a restart takes, or has kept dropping the connection for as long.
  [[nodiscard]] std::optional<std::string> problem(Millis real) const;

 private:
  // Connections that were lost with less than a minute between one and the next.
  struct Drops {
    std::size_t count = 0;
    Millis first{};
    Millis last{};
  };

  struct Flow {
    Millis since{};
    std::size_t messages = 0;
    bool torrent = false;  // In the stretch before.
  };

  void choose_send_delay(Millis real, std::size_t messages, bool just_connected);
  void count_drops(Millis real);
  MqttOptions options_for(const Config& config);
  void receive(std::string_view topic, std::string_view payload, bool retained);
  bool has_waited();

  Inbox& inbox_;
  Clock clock_;
  std::string farm_;
  std::mutex sources_mutex_;
  SourceDecoder sources_;
  std::atomic<bool> subscribed_ = false;
  std::optional<Millis> up_since_;
  Millis busy_at_{};  // When it connected, or was last seen sending its queue.
  std::size_t messages_since_busy_ = 0;
  Flow flow_;
  std::optional<Millis> last_up_;  // Or first looked at: a large farm takes a while to start.
  std::size_t connections_lost_ = 0;
  Drops drops_;
  std::chrono::steady_clock::time_point queue_began_;  // These two belong to the client's thread.
  std::chrono::steady_clock::time_point queue_heard_;
  MqttClient client_;  // Last: its threads use the rest.
};

}  // namespace pondwatch
