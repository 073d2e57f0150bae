#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "proto/mqtt/client.hpp"
#include "proto/types/outgoing.hpp"

namespace pondwatch {

// As MqttClient::publish.
using Publish = std::function<bool(MqttMessage, MqttClient::Delivered)>;

// Sends messages in order, and again until the broker has confirmed them. For one thread at a time.
class Outbox {
 public:
  struct Limits {
    std::size_t waiting = 50000;      // Beyond this, the oldest is dropped.
    std::size_t unconfirmed = 50000;  // With the broker at a time.
    int attempts = 10;                // Each is over a working connection, so the broker must be refusing it.
  };

  explicit Outbox(Limits limits) : limits_(limits) {}

  // Numbers a message, which can then be stored before it is added.
  Outgoing prepare(std::string topic, std::string payload, std::optional<Time> expires = std::nullopt);
  // It takes the place of a message with the same `subject` that has not been sent yet.
  void add(Outgoing message, std::string subject = "");

  void send(const Publish& publish, Time now);
  // Returns the ids that are done with since the last call. Those that failed are sent again.
  std::vector<std::int64_t> settle();
  [[nodiscard]] std::size_t unconfirmed() const { return entries_.size() - unsent_.size(); }
  // Then more can go as soon as the broker answers.
  [[nodiscard]] bool holds_some_back() const { return !unsent_.empty() && unconfirmed() > 0; }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }

 private:
  struct Entry {
    Outgoing message;
    std::string subject;
    int attempts = 0;
  };
  // Filled by the client's threads, which may outlive this.
  struct Answers {
    std::mutex mutex;
    std::vector<std::pair<std::int64_t, bool>> list;
  };

  void finish(std::int64_t id);

  Limits limits_;
  std::map<std::int64_t, Entry> entries_;
  std::set<std::int64_t> unsent_;
  std::map<std::string, std::int64_t> unsent_by_subject_;
  std::vector<std::int64_t> finished_;
  std::shared_ptr<Answers> answers_ = std::make_shared<Answers>();
  std::int64_t last_id_ = 0;
};

}  // namespace pondwatch
