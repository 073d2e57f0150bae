#pragma once

#include <mqtt/async_client.h>

#include <atomic>
#include <functional>
#include <memory>
#include <string>

#include "proto/mqtt/client.hpp"

namespace pondwatch {

// One Paho client, used for one connection and from one thread. Paho keeps unconfirmed messages and would send them
// after reconnecting, however stale; starting afresh each time leaves that choice to the caller.
class MqttConnection final : private mqtt::iaction_listener {
 public:
  // The most messages to have unconfirmed at once. Paho searches its lists for each, so a backlog waits outside it.
  static constexpr std::size_t window = 256;

  // Called from Paho's thread.
  struct Events {
    std::function<void(std::size_t ticket, bool confirmed)> delivered;
    std::function<void()> dropped;
  };

  struct Session {
    std::string client_id;
    bool ends_with_connection = false;  // A persistent one is resumed for the last time.
  };

  MqttConnection(const MqttSettings& settings, const MqttOptions& options, Events events, Session session);
  ~MqttConnection() override;

  // These wait for the broker's answer, unless `give_up` says otherwise. A failed connect() may be tried again.
  Result<> connect(const std::function<bool()>& give_up);
  // The filters that the broker refuses are not a failure, as the others still work: they are logged.
  Result<> subscribe(const std::vector<std::string>& filters, const std::function<bool()>& give_up);

  void unsubscribe(const std::string& filter);
  // If true, `delivered` gets the ticket once the broker answers.
  bool send(const MqttMessage& message, std::size_t ticket);
  [[nodiscard]] bool connected() const;
  // Whether the broker still had the session when connect() succeeded.
  [[nodiscard]] bool resumed() const { return resumed_; }
  [[nodiscard]] const std::string& client_id() const { return session_.client_id; }
  void disconnect();

 private:
  void create();
  void on_success(const mqtt::token& token) override;
  void on_failure(const mqtt::token& token) override;

  const MqttSettings& settings_;
  const MqttOptions& options_;
  Events events_;
  Session session_;
  bool resumed_ = false;
  std::atomic<bool> warned_;  // Of a refusal by the access list.
  std::unique_ptr<mqtt::async_client> client_;
};

}  // namespace pondwatch
