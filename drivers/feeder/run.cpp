#include "drivers/feeder/run.hpp"

#include <condition_variable>
#include <deque>
#include <limits>
#include <map>
#include <mutex>
#include <thread>

#include "drivers/feeder/controller.hpp"
#include "drivers/feeder/dose_log.hpp"
#include "proto/base/strings.hpp"
#include "proto/codec/messages.hpp"
#include "proto/codec/topics.hpp"
#include "proto/mqtt/outbox.hpp"
#include "proto/system/log.hpp"
#include "proto/system/signals.hpp"

namespace pondwatch {
namespace {

// The ponds' threads add results, and the main one sends them.
class ResultQueue {
 public:
  void add(std::string topic, std::string payload) {
    const std::lock_guard lock(mutex_);
    outbox_.add(outbox_.prepare(std::move(topic), std::move(payload)));
  }

  void send(MqttClient& client, Time now) {
    const std::lock_guard lock(mutex_);
    outbox_.settle();
    outbox_.send(std::bind_front(&MqttClient::publish, &client), now);
  }

 private:
  std::mutex mutex_;
  // A result is the only proof of a dose, so it is never given up on.
  Outbox outbox_{{.waiting = 1000, .attempts = std::numeric_limits<int>::max()}};
};

// A thread for one pond, so that a long dose or a dead relay delays no other.
class PondFeederThread {
 public:
  using Job = std::function<std::optional<FeedResult>(DoseController&)>;
  using Report = std::function<void(const FeedResult&)>;

  PondFeederThread(const PondFeeder& feeder, const Path& log_file, DoseHistory history, const Clock& clock,
                   Report report)
      : clock_(clock),
        report_(std::move(report)),
        relay_(make_relay(feeder.output)),
        controller_(feeder, *relay_, std::move(history),
                    {[this] { return clock_.now(); }, [this](Millis span) { return wait(span); },
                     [log_file](const DoseHistory& changed) { return save_dose_log(log_file, changed); }}),
        thread_([this] { run(); }) {}

  ~PondFeederThread() {
    stop();
    join();
  }

  // False if too many are waiting.
  bool add(Job job) {
    const std::lock_guard lock(mutex_);
    if (jobs_.size() >= most_jobs) return false;
    jobs_.push_back(std::move(job));
    changed_.notify_one();
    return true;
  }

  void stop() {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    changed_.notify_one();
  }

  void join() {
    if (thread_.joinable()) thread_.join();
  }

 private:
  static constexpr std::size_t most_jobs = 100;

  bool wait(Millis span) {
    std::unique_lock lock(mutex_);
    return !changed_.wait_for(lock, clock_.real(span), [&] { return stopping_; });
  }

  void run() {
    for (const auto& result : controller_.start_up()) report_(result);
    while (true) {
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, 2s, [&] { return stopping_ || !jobs_.empty(); });
      if (stopping_) break;
      Job job;
      if (!jobs_.empty()) {
        job = std::move(jobs_.front());
        jobs_.pop_front();
      }
      lock.unlock();
      controller_.idle();
      if (const auto result = job ? job(controller_) : std::nullopt) report_(*result);
    }
    controller_.idle();
  }

  const Clock& clock_;
  Report report_;
  std::unique_ptr<Relay> relay_;
  DoseController controller_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> jobs_;
  bool stopping_ = false;
  std::thread thread_;
};

using FeederThreads = std::map<std::string, PondFeederThread, std::less<>>;

void route_feeder_message(FeederThreads& ponds, std::string_view topic, std::string_view payload, bool retained) {
  const auto parsed = parse_topic(topic);
  if (!parsed) return;
  if (parsed->channel == Channel::record) {
    const auto record = decode_record(payload);
    if (retained || !record || !std::holds_alternative<record::ClockIsRight>(record->body)) return;
    for (auto& [id, pond] : ponds) {
      pond.add([](DoseController& controller) {
        controller.accept_clock();
        return std::nullopt;
      });
    }
  } else if (const auto pond = ponds.find(parsed->pond); pond != ponds.end()) {
    const auto job = [text = std::string(payload.substr(0, max_payload_bytes + 1)),
                      retained](DoseController& controller) { return controller.handle(text, retained); };
    if (!pond->second.add(job)) log::warning("Pond {}: too many feed commands wait, so one is dropped.", pond->first);
  }
}

MqttOptions feeder_connection(const FarmSettings& farm, FeederThreads& ponds) {
  MqttOptions options;
  options.role = MqttRole::feeder;
  // The broker keeps a command while this process restarts. Controllers on other boxes feed other ponds.
  options.client_id = fmt::format("pondwatch-{}-feeder-{}", farm.id, ponds.begin()->first);
  options.persistent_session = true;
  options.retain_as_published = true;
  options.subscriptions = {pond_topic(farm.id, whole_farm, Channel::record)};
  for (const auto& [id, pond] : ponds) options.subscriptions.push_back(pond_topic(farm.id, id, Channel::feed));
  options.on_message = std::bind_front(route_feeder_message, std::ref(ponds));
  return options;
}

void report_dose(const FarmSettings& farm, const std::string& pond, ResultQueue& results, const FeedResult& result) {
  const bool fine = result.status == FeedStatus::dispensed || result.status == FeedStatus::duplicate;
  log::write(fine ? log::Severity::info : log::Severity::warning,
             fmt::format("Pond {}: meal {}: {}, {:g} g{}{}", pond, printable(result.id), name(result.status),
                         result.dispensed_g, result.reason.empty() ? "" : "; ", result.reason));
  results.add(pond_topic(farm.id, pond, Channel::feed_result), encode(result));
}

}  // namespace

Result<> run_feeder(const FarmSettings& farm, const MqttSettings& mqtt, const FeederSettings& settings,
                    const Clock& clock, const std::atomic<bool>& stop, const std::function<void()>& on_subscribed) {
  if (settings.feeders.empty()) return bad_input("the config has no [[feeders]] entry");
  for (const auto& warning : feeder_warnings(settings)) log::warning("{}", warning);
  const auto folder = farm.data_dir / "feeder";
  // The run before may have died in the middle of a dose.
  const auto switch_off_and_fail = [&](const Error& error) {
    for (const auto& feeder : settings.feeders) std::ignore = make_relay(feeder.output)->switch_off();
    return fail(error);
  };
  const auto lock = make_folder(folder).and_then([&] { return lock_file(folder / "lock"); });
  if (!lock && file_locked(folder / "lock")) return fail(lock.error());  // The motors are another controller's.
  if (!lock) return switch_off_and_fail(lock.error());

  ResultQueue results;
  FeederThreads ponds;
  for (const auto& feeder : settings.feeders) {
    const auto file = folder / fmt::format("{}.ids", feeder.pond);
    auto history = load_dose_log(file, clock.now().wall);
    if (!history) return switch_off_and_fail(history.error());
    ponds.try_emplace(feeder.pond, feeder, file, std::move(*history), clock,
                      std::bind_front(report_dose, std::cref(farm), feeder.pond, std::ref(results)));
  }

  auto options = feeder_connection(farm, ponds);
  options.on_subscribed = [&] {
    log::info("Waiting for feed commands.");
    if (on_subscribed) on_subscribed();
  };
  MqttClient client(mqtt, std::move(options));
  report_ready();
  for (; !stop; report_alive()) {
    results.send(client, clock.now().wall);
    std::this_thread::sleep_for(50ms);
  }
  // All motors stop together; then their results go out.
  for (auto& [id, pond] : ponds) pond.stop();
  for (auto& [id, pond] : ponds) pond.join();
  results.send(client, clock.now().wall);
  return {};
}

}  // namespace pondwatch
