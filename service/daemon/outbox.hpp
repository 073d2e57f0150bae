#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "proto/mqtt/client.hpp"
#include "service/store/changes.hpp"

namespace pondwatch {

// As MqttClient::publish.
using Publish = std::function<bool(MqttMessage, MqttClient::Delivered)>;

// Alerts and meals, from their decision until the broker has confirmed them. The store keeps a copy, so a restart
// sends the same messages instead of deciding again.
class Outbox {
 public:
  explicit Outbox(std::vector<store::Outgoing> stored);

  // Numbers a message, to be stored and then added.
  store::Outgoing prepare(std::string topic, std::string payload, std::optional<Time> expires = std::nullopt);
  void add(store::Outgoing message);

  void send(const Publish& publish, Time now);
  // Returns the ids that are done with since the last call. Those that failed are sent again.
  std::vector<std::int64_t> settle();
  [[nodiscard]] bool awaiting_answers() const { return entries_.size() > unsent_.size(); }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }

 private:
  struct Entry {
    store::Outgoing message;
    int attempts = 0;
  };
  // Filled by the client's threads, which may outlive this.
  struct Answers {
    std::mutex mutex;
    std::vector<std::pair<std::int64_t, bool>> list;
  };

  void finish(std::int64_t id);

  std::map<std::int64_t, Entry> entries_;
  std::set<std::int64_t> unsent_;
  std::vector<std::int64_t> finished_;
  std::shared_ptr<Answers> answers_ = std::make_shared<Answers>();
  std::int64_t last_id_ = 0;
};

}  // namespace pondwatch
