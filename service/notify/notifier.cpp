#include "service/notify/notifier.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <set>

#include "proto/system/log.hpp"
#include "service/notify/announcements.hpp"
#include "service/notify/outbox.hpp"
#include "service/notify/requests.hpp"
#include "service/text/texts.hpp"

namespace pondwatch {
namespace {

// The siren is stated again this often, in real time, in case something else has switched its relay.
constexpr auto siren_refresh = 60s;
constexpr std::size_t discovery_burst = 200;  // For each pass, as alerts share the connection.

}  // namespace

// Callers queue tasks; one thread runs them, and then does whatever the policy finds due.
class Notifier::Worker {
 public:
  Worker(const Path& data_dir, Clock clock, Publish publish)
      : clock_(clock), publish_(std::move(publish)), outbox_(data_dir / "outbox.db") {}

  void start() {
    thread_ = std::thread([this] { run(); });
  }

  void stop() {
    queue([this] { stopping_ = true; });
    thread_.join();
  }

  void update(const Alert& alert) {
    queue([this, alert] { policy_.update(alert, clock_.now()); });
  }

  void configure(const NotifySettings& settings, const FarmSettings& farm, std::vector<Alert> open) {
    queue([this, settings, farm, open = std::move(open)] {
      withdraw_announcements(settings, farm);
      settings_ = settings;
      farm_ = farm;
      policy_.configure(settings, open, clock_.now());
      announce_again();
    });
  }

  void broker_connected() {
    queue([this] { announce_again(); });
  }

  void report_healthy() { healthy_ = true; }

  Condition condition() const {
    const std::lock_guard lock(mutex_);
    return condition_;
  }

 private:
  struct Delivery {
    Contact contact;
    notify::Batch batch;
    std::unique_ptr<HttpCall> call;
  };

  void queue(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
    wake_.notify_one();
  }

  void run() {
    policy_ = notify::Policy(outbox_.load(clock_.now()));
    while (!stopping_) {
      for (const auto& task : take_tasks()) task();
      const auto now = clock_.now();
      collect_outcomes(now);
      policy_.tick(now);
      sound_siren();
      outbox_.save(policy_.memory(), now);
      if (stopping_) break;
      start_deliveries(now);
      send_discovery();
      beat(now, report_unreachable(now));
      // A pass looks at every incident, so a storm of changes is taken in batches.
      std::this_thread::sleep_for(10ms);
    }
    deliveries_.clear();
    heartbeat_.reset();
  }

  std::vector<std::function<void()>> take_tasks() {
    std::unique_lock lock(mutex_);
    wake_.wait_for(lock, clock_.real(1s), [this] { return !tasks_.empty(); });
    return std::exchange(tasks_, {});
  }

  void collect_outcomes(Now now) {
    std::erase_if(deliveries_, [&](const auto& entry) {
      const auto& delivery = entry.second;
      const auto outcome = delivery.call->outcome();
      if (outcome) conclude(delivery.contact, delivery.batch, *outcome, now);
      return outcome.has_value();
    });
  }

  void conclude(const Contact& contact, const notify::Batch& batch, const Result<>& outcome, Now now) {
    if (outcome) {
      log::info("Notified {} of {} alert(s){}", contact.name, batch.notices.size(), batch.late ? ", late" : "");
      logged_errors_.erase(contact.name);
      policy_.delivered(contact, batch, now);
      return;
    }
    const auto& error = outcome.error().message;
    if (std::exchange(logged_errors_[contact.name], error) != error)
      log::warning("Cannot notify {}: {}. Still trying.", contact.name, error);
    policy_.failed(contact, error, now);
  }

  void start_deliveries(Now now) {
    for (const auto& contact : settings_.contacts) {
      auto batch = deliveries_.contains(contact.name) ? std::nullopt : policy_.next(contact, now);
      if (!batch) continue;
      if (auto request = notify::make_request(contact, *batch, farm_, now.wall)) {
        deliveries_[contact.name] = {contact, std::move(*batch),
                                     std::make_unique<HttpCall>(std::move(*request), [this] { queue([] {}); })};
      } else {
        conclude(contact, *batch, fail(request.error()), now);
      }
    }
  }

  // True if every contact is out of reach.
  bool report_unreachable(Now now) {
    const auto& texts = Texts::in(farm_.language);
    const auto errors = policy_.unreachable(now);
    std::string contacts;
    for (const auto& [name, error] : errors)
      contacts += fmt::format("{}{} ({})", contacts.empty() ? "" : ", ", name, error);
    const std::lock_guard lock(mutex_);
    condition_.level = errors.empty() ? Level::none : Level::medium;
    condition_.message = texts(errors.empty() ? "notify.reachable" : "notify.unreachable", {{"contacts", contacts}});
    return !errors.empty() && errors.size() == settings_.contacts.size();
  }

  // If alarms can reach nobody, falling silent makes the watchdog say so by its own route.
  void beat(Now now, bool cut_off) {
    if (const auto outcome = heartbeat_ ? heartbeat_->outcome() : std::nullopt) {
      const auto error = *outcome ? "" : outcome->error().message;
      if (std::exchange(heartbeat_error_, error) != error && !error.empty())
        log::warning("Cannot send the heartbeat: {}", error);
      heartbeat_.reset();
    }
    if (healthy_.exchange(false)) healthy_until_ = now.steady + 1min;
    if (!settings_.heartbeat || heartbeat_ || cut_off || now.steady < next_beat_ || now.steady >= healthy_until_)
      return;
    next_beat_ = now.steady + settings_.heartbeat_interval;
    heartbeat_.emplace(HttpRequest{"GET", *settings_.heartbeat});
  }

  void sound_siren() {
    auto ponds = policy_.siren_ponds();
    const auto real_now = std::chrono::steady_clock::now();
    if (siren_ponds_ == ponds && real_now - siren_sent_ < siren_refresh) return;
    const bool sent = std::ranges::all_of(notify::siren_messages(settings_, farm_.id, ponds), std::ref(publish_));
    siren_ponds_ = sent ? std::optional(std::move(ponds)) : std::nullopt;
    siren_sent_ = real_now;
  }

  void send_discovery() {
    for (std::size_t sent = 0; sent < discovery_burst && !discovery_.empty() && publish_(discovery_.front()); ++sent)
      discovery_.pop_front();
  }

  void announce_again() {
    siren_ponds_.reset();
    std::erase_if(discovery_, [](const MqttMessage& message) { return !message.payload.empty(); });
    for (auto& message : notify::discovery_messages(settings_, farm_)) discovery_.push_back(std::move(message));
  }

  // What the new config no longer has must not linger on the broker, least of all a relay that is on.
  void withdraw_announcements(const NotifySettings& settings, const FarmSettings& farm) {
    if (settings_.relay_topic && settings_.relay_topic != settings.relay_topic)
      publish_({*settings_.relay_topic, "OFF", true});
    std::set<std::string> kept;
    for (const auto& message : notify::discovery_messages(settings, farm)) kept.insert(message.topic);
    for (const auto& message : notify::discovery_messages(settings_, farm_)) {
      if (!kept.contains(message.topic)) discovery_.push_back({message.topic, "", true});
    }
  }

  const Clock clock_;
  const Publish publish_;

  mutable std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<std::function<void()>> tasks_;
  Condition condition_{{AlertKind::system, std::nullopt, "notify"}};
  std::atomic<bool> healthy_ = false;

  // The rest belongs to the thread.
  NotifySettings settings_;
  FarmSettings farm_;
  notify::Policy policy_;
  notify::Outbox outbox_;
  std::map<std::string, Delivery> deliveries_;
  std::map<std::string, std::string> logged_errors_;
  std::optional<std::vector<std::string>> siren_ponds_;
  std::chrono::steady_clock::time_point siren_sent_;
  std::deque<MqttMessage> discovery_;
  std::optional<HttpCall> heartbeat_;
  std::string heartbeat_error_;
  Millis next_beat_{};
  Millis healthy_until_{};
  bool stopping_ = false;
  std::thread thread_;
};

Notifier::Notifier(const NotifySettings& settings, const FarmSettings& farm, Clock clock, Publish publish,
                   std::vector<Alert> open)
    : worker_(std::make_unique<Worker>(farm.data_dir, clock, std::move(publish))) {
  worker_->configure(settings, farm, std::move(open));
  worker_->start();
}

Notifier::~Notifier() { worker_->stop(); }

void Notifier::update(const Alert& alert) { worker_->update(alert); }

void Notifier::reload(const NotifySettings& settings, const FarmSettings& farm, std::vector<Alert> open) {
  worker_->configure(settings, farm, std::move(open));
}

void Notifier::broker_connected() { worker_->broker_connected(); }

void Notifier::report_healthy() { worker_->report_healthy(); }

Condition Notifier::condition() const { return worker_->condition(); }

}  // namespace pondwatch
