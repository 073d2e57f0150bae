#include "proto/mqtt/client.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <random>
#include <thread>

#include "proto/codec/topics.hpp"
#include "proto/mqtt/connection.hpp"
#include "proto/system/log.hpp"

namespace pondwatch {

// One thread makes every call into Paho, and holds no lock of ours while it does: Paho holds its own during callbacks.
class MqttClient::Worker {
 public:
  Worker(MqttSettings settings, MqttOptions options)
      : settings_(std::move(settings)), options_(std::move(options)), filters_(options_.subscriptions) {
    subscribed_filters_ = options_.former_subscriptions;
    std::random_device random;
    if (options_.client_id.empty()) options_.client_id = fmt::format("pondwatch{:08x}{:06x}", random(), random() >> 8U);
  }

  void start() {
    const Lock lock(mutex_);
    if (!thread_.joinable()) thread_ = std::thread([this] { run(); });
  }

  void stop() {
    flush(2s);
    // A clean close cancels the will, so we publish it ourselves. Unless the broker confirms that, the connection is
    // dropped instead, which makes the broker send it.
    const bool will_settled = !options_.will || (publish(*options_.will, {}) && flush(2s));
    change([&] {
      stopping_ = true;
      close_cleanly_ = will_settled;
    });
    if (thread_.joinable()) thread_.join();
  }

  bool publish(MqttMessage message, Delivered delivered) {
    if (!valid_topic(message.topic)) return false;
    const Lock lock(mutex_);
    if (!connected_ || pending_ >= options_.max_queued) return false;
    ++pending_;
    queue_.push_back({std::move(message), std::move(delivered), std::chrono::steady_clock::now()});
    work_.notify_one();
    return true;
  }

  void subscribe(std::vector<std::string> filters) {
    change([&] {
      filters_ = std::move(filters);
      filters_changed_ = true;
    });
  }

  bool ready() const {
    const Lock lock(mutex_);
    return ready_;
  }

  bool wait_ready(Millis timeout) const {
    Lock lock(mutex_);
    return progress_.wait_for(lock, timeout, [&] { return ready_; });
  }

  bool flush(Millis timeout) const {
    Lock lock(mutex_);
    return progress_.wait_for(lock, timeout, [&] { return pending_ == 0; });
  }

  std::string problem() const {
    const Lock lock(mutex_);
    return problem_;
  }

  std::size_t pending() const {
    const Lock lock(mutex_);
    return pending_;
  }

 private:
  using Lock = std::unique_lock<std::mutex>;
  struct Outgoing {
    MqttMessage message;
    Delivered delivered;
    std::chrono::steady_clock::time_point accepted;
  };

  template <class Change>
  void change(Change apply) {
    const Lock lock(mutex_);
    apply();
    work_.notify_one();
    progress_.notify_all();
  }

  bool stopping() const {
    const Lock lock(mutex_);
    return stopping_;
  }

  void run() {
    std::unique_ptr<MqttConnection> connection;
    for (int failures = 0; !stopping(); ++failures) {
      if (!connection) connection = make_connection();
      change([&] { dropped_ = false; });
      if (const auto connected = connection->connect([this] { return stopping(); })) {
        serve(*connection);
        connection.reset();
        abandon_messages();
        failures = 0;
      } else {
        report(fmt::format("cannot connect to the broker at {}: {}", settings_.url, connected.error().message));
      }
      // A broker that was only restarted is back within moments.
      Lock lock(mutex_);
      work_.wait_for(lock, failures < 4 ? 250ms : 1000ms, [&] { return stopping_; });
    }
  }

  std::unique_ptr<MqttConnection> make_connection() {
    MqttConnection::Events events{[this](std::size_t ticket, bool confirmed) { settle(ticket, confirmed); },
                                  [this] { change([&] { dropped_ = true; }); }};
    return std::make_unique<MqttConnection>(settings_, options_, std::move(events));
  }

  // Until the connection or the client ends.
  void serve(MqttConnection& connection) {
    change([&] { connected_ = true; });
    const bool subscribed = apply_filters(connection, /*just_connected=*/true).has_value();
    if (subscribed) {
      report("");
      change([&] { ready_ = true; });
      if (options_.on_subscribed) options_.on_subscribed();
      while (step(connection)) continue;
    }
    bool close_cleanly = false;
    change([&] {
      connected_ = ready_ = false;
      close_cleanly = close_cleanly_;
    });
    if (close_cleanly) connection.disconnect();
    if (stopping()) return;
    report(fmt::format("lost the connection to the broker at {}", settings_.url));
    if (subscribed && options_.on_lost) options_.on_lost();
  }

  Result<> apply_filters(MqttConnection& connection, bool just_connected) {
    std::vector<std::string> wanted;
    change([&] {
      wanted = filters_;
      filters_changed_ = false;
    });
    std::ranges::sort(wanted);
    // Subscribing again to the same filter would replay its retained messages.
    auto added = wanted;
    if (!just_connected)
      std::erase_if(added, [&](const auto& filter) { return std::ranges::binary_search(subscribed_filters_, filter); });
    PONDWATCH_TRY(connection.subscribe(added, [this] { return stopping(); }));
    for (const auto& filter : subscribed_filters_) {
      if (!std::ranges::binary_search(wanted, filter)) connection.unsubscribe(filter);
    }
    subscribed_filters_ = std::move(wanted);
    return {};
  }

  // Waits for one piece of work and does it. False when the connection is over.
  bool step(MqttConnection& connection) {
    Lock lock(mutex_);
    const auto can_send = [&] { return !queue_.empty() && in_flight_.size() < MqttConnection::window; };
    const bool woken =
        work_.wait_for(lock, 1s, [&] { return stopping_ || dropped_ || filters_changed_ || can_send(); });
    if (stopping_ || dropped_) return false;
    if (!woken) {
      lock.unlock();
      return connection.connected();  // Paho does not report every way of losing a connection, so an idle one is asked.
    }
    if (filters_changed_) {
      lock.unlock();
      return apply_filters(connection, /*just_connected=*/false).has_value();
    }
    auto next = std::move(queue_.front());
    queue_.pop_front();
    const auto ticket = ++last_ticket_;
    in_flight_.emplace(ticket, std::move(next.delivered));
    lock.unlock();

    auto& expiry = next.message.expiry;
    if (expiry) *expiry -= std::chrono::floor<Millis>(std::chrono::steady_clock::now() - next.accepted);
    const bool expired = expiry && *expiry <= 0ms;
    if (!expired && connection.send(next.message, ticket)) return true;
    settle(ticket, false);
    return connection.connected();
  }

  void settle(std::size_t ticket, bool confirmed) {
    Lock lock(mutex_);
    const auto entry = in_flight_.extract(ticket);
    if (entry.empty()) return;
    lock.unlock();
    if (entry.mapped()) entry.mapped()(confirmed);
    lock.lock();
    if (--pending_ == 0) progress_.notify_all();
    if (!queue_.empty()) work_.notify_one();
  }

  void abandon_messages() {
    std::vector<std::size_t> tickets;
    change([&] {
      for (auto& outgoing : queue_) in_flight_.emplace(++last_ticket_, std::move(outgoing.delivered));
      queue_.clear();
      for (const auto& entry : in_flight_) tickets.push_back(entry.first);
    });
    for (const auto ticket : tickets) settle(ticket, false);
  }

  // Logs each problem once. An empty one is the recovery.
  void report(const std::string& problem) {
    Lock lock(mutex_);
    if (stopping_ || problem == problem_) return;
    problem_ = problem;
    lock.unlock();
    if (options_.quiet) return;
    if (problem.empty()) {
      log::info("MQTT: connected to the broker at {}", settings_.url);
    } else {
      log::warning("MQTT: {}. Trying again every second.", problem);
    }
  }

  const MqttSettings settings_;
  MqttOptions options_;
  std::vector<std::string> subscribed_filters_;  // Sorted once connected. Only the worker's thread uses it.

  mutable std::mutex mutex_;
  std::condition_variable work_;              // For the worker.
  mutable std::condition_variable progress_;  // For callers who wait.
  std::vector<std::string> filters_;
  std::deque<Outgoing> queue_;
  std::map<std::size_t, Delivered> in_flight_;
  std::size_t last_ticket_ = 0;
  std::size_t pending_ = 0;  // Falls only after a message's callback has run.
  std::string problem_;
  bool filters_changed_ = false;
  bool connected_ = false;
  bool ready_ = false;
  bool dropped_ = false;
  bool stopping_ = false;
  bool close_cleanly_ = false;
  std::thread thread_;
};

MqttClient::MqttClient(MqttSettings settings, MqttOptions options, bool start)
    : worker_(std::make_unique<Worker>(std::move(settings), std::move(options))) {
  if (start) worker_->start();
}

MqttClient::~MqttClient() { worker_->stop(); }

void MqttClient::start() { worker_->start(); }

bool MqttClient::publish(MqttMessage message, Delivered delivered) {
  return worker_->publish(std::move(message), std::move(delivered));
}

void MqttClient::subscribe(std::vector<std::string> filters) { worker_->subscribe(std::move(filters)); }

bool MqttClient::ready() const { return worker_->ready(); }

std::string MqttClient::problem() const { return worker_->problem(); }

std::size_t MqttClient::pending() const { return worker_->pending(); }

bool MqttClient::wait_ready(Millis timeout) const { return worker_->wait_ready(timeout); }

Result<> MqttClient::connected() const {
  while (!wait_ready(20ms)) {
    if (const auto reason = problem(); !reason.empty()) return fail("{}", reason);
  }
  return {};
}

bool MqttClient::flush(Millis timeout) const { return worker_->flush(timeout); }

}  // namespace pondwatch
