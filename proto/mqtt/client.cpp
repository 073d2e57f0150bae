#include "proto/mqtt/client.hpp"

#include <algorithm>
#include <random>

#include "proto/codec/topics.hpp"
#include "proto/mqtt/client_id.hpp"
#include "proto/mqtt/connection.hpp"
#include "proto/mqtt/former_session.hpp"
#include "proto/system/log.hpp"

namespace pondwatch {

MqttClient::MqttClient(MqttSettings settings, MqttOptions options, bool start_now)
    : settings_(std::move(settings)),
      options_(std::move(options)),
      subscribed_filters_(options_.former_subscriptions),
      filters_(options_.subscriptions) {
  std::random_device random;
  if (options_.client_id.empty()) options_.client_id = fmt::format("pondwatch{:08x}{:06x}", random(), random() >> 8U);
  if (start_now) start();
}

void MqttClient::start() {
  const Lock lock(mutex_);
  if (!thread_.joinable()) thread_ = std::thread([this] { run(); });
}

MqttClient::~MqttClient() {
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

bool MqttClient::publish(MqttMessage message, Delivered delivered) {
  if (!valid_topic(message.topic)) return false;
  const Lock lock(mutex_);
  if (!connected_ || pending_ >= options_.max_queued) return false;
  ++pending_;
  queue_.push_back({std::move(message), std::move(delivered), std::chrono::steady_clock::now()});
  work_.notify_one();
  return true;
}

void MqttClient::subscribe(std::vector<std::string> filters) {
  change([&] {
    filters_ = std::move(filters);
    filters_changed_ = true;
  });
}

bool MqttClient::ready() const {
  const Lock lock(mutex_);
  return ready_;
}

bool MqttClient::wait_ready(Millis timeout) const {
  Lock lock(mutex_);
  return progress_.wait_for(lock, timeout, [&] { return ready_; });
}

bool MqttClient::flush(Millis timeout) const {
  Lock lock(mutex_);
  return progress_.wait_for(lock, timeout, [&] { return pending_ == 0; });
}

std::string MqttClient::problem() const {
  const Lock lock(mutex_);
  return problem_;
}

std::size_t MqttClient::connections_lost() const {
  const Lock lock(mutex_);
  return connections_lost_;
}

Result<> MqttClient::connected() const {
  while (!wait_ready(20ms)) {
    if (const auto reason = problem(); !reason.empty()) return fail("{}", reason);
  }
  return {};
}

void MqttClient::change(const std::function<void()>& apply) {
  const Lock lock(mutex_);
  apply();
  work_.notify_one();
  progress_.notify_all();
}

bool MqttClient::stopping() const {
  const Lock lock(mutex_);
  return stopping_;
}

void MqttClient::run() {
  const MqttConnection::Events events{[this](std::size_t ticket, bool confirmed) { settle(ticket, confirmed); },
                                      [this] { change([&] { dropped_ = true; }); }};
  std::optional<MqttConnection> connection;
  for (int failures = 0; !stopping(); ++failures) {
    if (!connection) connection.emplace(settings_, options_, events, MqttConnection::Session{choose_client_id()});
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

std::string MqttClient::choose_client_id() const {
  if (!options_.persistent_session) return options_.client_id;
  const auto secret = secret_client_id(settings_.account(options_.role), options_.client_id);
  // An id that can be taken is better than no alarms.
  if (!secret) log::warning("MQTT: {}, so another account could take this client id", secret.error().message);
  return secret.value_or(std::nullopt).value_or(options_.client_id);
}

// After the new session has subscribed, so that no message falls between the two.
void MqttClient::leave_plain_id(const MqttConnection& connection) {
  if (connection.resumed() || connection.client_id() == options_.client_id) return;
  auto filters = options_.former_subscriptions;
  filters.insert(filters.end(), subscribed_filters_.begin(), subscribed_filters_.end());
  end_former_session(settings_, options_, filters, [this] { return stopping(); });
}

// Until the connection or the client ends.
void MqttClient::serve(MqttConnection& connection) {
  change([&] { connected_ = true; });
  if (apply_filters(connection, /*just_connected=*/true)) {
    leave_plain_id(connection);
    report("");
    change([&] { ready_ = true; });
    if (options_.on_subscribed) options_.on_subscribed();
    while (step(connection)) continue;
  }
  bool close_cleanly = false;
  change([&] {
    connected_ = ready_ = false;
    ++connections_lost_;
    close_cleanly = close_cleanly_;
  });
  if (close_cleanly) connection.disconnect();
  report(fmt::format("lost the connection to the broker at {}", settings_.url));
}

Result<> MqttClient::apply_filters(MqttConnection& connection, bool just_connected) {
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
bool MqttClient::step(MqttConnection& connection) {
  Lock lock(mutex_);
  const auto can_send = [&] { return !queue_.empty() && in_flight_.size() < MqttConnection::window; };
  const bool woken = work_.wait_for(lock, 1s, [&] { return stopping_ || dropped_ || filters_changed_ || can_send(); });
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

void MqttClient::settle(std::size_t ticket, bool confirmed) {
  Lock lock(mutex_);
  const auto entry = in_flight_.extract(ticket);
  if (entry.empty()) return;
  lock.unlock();
  if (entry.mapped()) entry.mapped()(confirmed);
  lock.lock();
  if (--pending_ == 0) progress_.notify_all();
  if (!queue_.empty()) work_.notify_one();
}

void MqttClient::abandon_messages() {
  std::vector<std::size_t> tickets;
  change([&] {
    for (auto& outgoing : queue_) in_flight_.emplace(++last_ticket_, std::move(outgoing.delivered));
    queue_.clear();
    for (const auto& entry : in_flight_) tickets.push_back(entry.first);
  });
  for (const auto ticket : tickets) settle(ticket, false);
}

// Logs each problem once. An empty one is the recovery.
void MqttClient::report(const std::string& problem) {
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

}  // namespace pondwatch
