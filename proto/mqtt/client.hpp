#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "proto/base/time.hpp"
#include "proto/mqtt/settings.hpp"

namespace pondwatch {

// Everything travels at QoS 1.
struct MqttMessage {
  std::string topic;
  std::string payload;
  bool retained = false;
  std::optional<Millis> expiry;  // Outgoing only: dropped if it is still undelivered after this much real time.
  bool operator==(const MqttMessage&) const = default;
};

struct MqttOptions {
  MqttRole role = MqttRole::daemon;
  std::string client_id;            // Empty: a random one. Otherwise see secret_client_id().
  bool persistent_session = false;  // The broker queues messages while we are away. Needs a fixed `client_id`.
  std::optional<MqttMessage> will;  // Sent by the broker if we vanish, and by us when we stop.
  std::vector<std::string> subscriptions;
  // What a persistent session may still hold from an earlier config. Ended unless it is among `subscriptions`.
  std::vector<std::string> former_subscriptions;
  // Normally `retained` marks only a stored message replayed on subscribing. With this it also marks a live one
  // that was published with the flag.
  bool retain_as_published = false;
  std::size_t max_packet_bytes = 2 << 20;  // The broker discards larger ones instead of sending them.
  std::size_t max_queued = 20000;          // Accepted by publish() and not yet confirmed.
  bool quiet = false;                      // Log nothing; the caller reports problem() itself.

  // The message is acknowledged when this returns, so write it down first. While it runs, every client in the
  // process stands still: it may publish, but must not wait for the broker.
  std::function<void(std::string_view topic, std::string_view payload, bool retained)> on_message;
  // After every connection, once the subscriptions are in place. Publish retained messages again here: the broker may
  // have lost them.
  std::function<void()> on_subscribed;
};

class MqttConnection;

// An MQTT 5 connection that keeps itself up: it tries again every second, reading its secrets anew each time.
// Safe from any thread. Callbacks come from other threads, from construction until destruction ends.
class MqttClient {
 public:
  // True once the broker has confirmed the message; false if it refused it, or the connection or the expiry ended
  // first (it may have arrived all the same). Must not wait for the broker.
  using Delivered = std::function<void(bool confirmed)>;

  // Returns at once. Callbacks that need the client itself should construct it with `start_now` false, then call
  // start().
  MqttClient(MqttSettings settings, MqttOptions options, bool start_now = true);
  // Gives queued messages two seconds, then disconnects.
  ~MqttClient();

  void start();

  // Never waits, and keeps order. False while disconnected or when the queue is full: nothing is held back to be sent
  // stale later. If true, `delivered` is called exactly once.
  bool publish(MqttMessage message, Delivered delivered = {});
  // Replaces the subscriptions without dropping the connection.
  void subscribe(std::vector<std::string> filters);

  // Connected and subscribed.
  [[nodiscard]] bool ready() const;
  // Why not, for a person. Empty while all is well or the first attempt is under way.
  [[nodiscard]] std::string problem() const;

  // How many connections have ended since the start, however soon the next was made.
  [[nodiscard]] std::size_t connections_lost() const;

  // These wait in real time, and return whether it came about. Not from a callback.
  bool wait_ready(Millis timeout) const;
  bool flush(Millis timeout) const;
  // Waits until it is ready or an attempt has failed: for commands, which should not keep trying.
  Result<> connected() const;

 private:
  using Lock = std::unique_lock<std::mutex>;
  struct Queued {
    MqttMessage message;
    Delivered delivered;
    std::chrono::steady_clock::time_point accepted;
  };

  void change(const std::function<void()>& apply);
  bool stopping() const;
  // One thread makes every call into Paho, and holds no lock of ours meanwhile: Paho holds its own during callbacks.
  void run();
  std::string choose_client_id() const;
  void leave_plain_id(const MqttConnection& connection);
  void serve(MqttConnection& connection);
  Result<> apply_filters(MqttConnection& connection, bool just_connected);
  bool step(MqttConnection& connection);
  void settle(std::size_t ticket, bool confirmed);
  void abandon_messages();
  void report(const std::string& problem);

  const MqttSettings settings_;
  MqttOptions options_;
  std::vector<std::string> subscribed_filters_;  // Sorted once connected. Only our own thread uses it.

  mutable std::mutex mutex_;
  std::condition_variable work_;              // For our own thread.
  mutable std::condition_variable progress_;  // For callers who wait.
  std::vector<std::string> filters_;
  std::deque<Queued> queue_;
  std::map<std::size_t, Delivered> in_flight_;
  std::size_t last_ticket_ = 0;
  std::size_t pending_ = 0;  // Falls only after a message's callback has run.
  std::size_t connections_lost_ = 0;
  std::string problem_;
  bool filters_changed_ = false;
  bool connected_ = false;
  bool ready_ = false;
  bool dropped_ = false;
  bool stopping_ = false;
  bool close_cleanly_ = false;
  std::thread thread_;
};

}  // namespace pondwatch
