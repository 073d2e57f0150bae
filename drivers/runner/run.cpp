#include "drivers/runner/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <random>

#include "drivers/runner/poller.hpp"
#include "drivers/runner/reading_resender.hpp"
#include "proto/codec/messages.hpp"
#include "proto/codec/topics.hpp"
#include "proto/mqtt/client.hpp"
#include "proto/system/log.hpp"
#include "proto/system/signals.hpp"

namespace pondwatch {
namespace {

Result<> introduce_probes(const DriverSettings& settings, const FarmSettings& farm) {
  if (settings.probes.empty()) return bad_input("the config has no [[probes]] entry");
  for (const auto& warning : driver_warnings(settings, farm)) log::warning("{}", warning);
  return {};
}

void log_probe_answer(const ProbeSettings& probe, const Reading& reading) {
  std::vector<std::string> parts;
  for (const auto quantity : measured_quantities) {
    if (const auto value = reading.values[quantity]) parts.push_back(fmt::format("{} {:g}", name(quantity), *value));
  }
  for (const auto& fault : reading.faults) {
    parts.push_back(fault.quantity ? fmt::format("no {}: {}", name(*fault.quantity), fault.reason) : fault.reason);
  }
  for (const auto note : reading.notes) parts.emplace_back(explanation(note));
  log::write(
      reading.faults.empty() && reading.notes.empty() ? log::Severity::info : log::Severity::warning,
      fmt::format("Pond {}, {} on {}: {}", probe.pond, probe.sensor, probe.device.port.name(), fmt::join(parts, ", ")));
}

// Most probes measure temperature on the side; losing only that leaves them useful.
bool serves_its_purpose(const Reading& reading) {
  return any_known(reading.values) && std::ranges::all_of(reading.faults, [](const Fault& fault) {
           return fault.quantity == Quantity::temperature;
         });
}

// What the broker's thread leaves for the loop. It has a lock of its own, so that a slow disk never stalls Paho.
class DriverInbox {
 public:
  struct Mail {
    bool start_over = false;
    std::vector<std::pair<std::string, TelemetryAck>> acks;  // With their ponds.
  };

  void on_message(std::string_view topic, std::string_view payload, bool retained) {
    if (const auto parsed = parse_topic(topic)) {
      auto ack = decode_telemetry_ack(payload);
      const std::lock_guard lock(mutex_);
      // A dropped confirmation only causes a resend.
      if (ack && mail_.acks.size() < most_acks) mail_.acks.emplace_back(parsed->pond, std::move(*ack));
      arrived_.notify_one();
    } else if (!retained && decode_status(payload).value_or(FarmStatus{}).online) {
      start_over();
    }
  }

  void start_over() {
    const std::lock_guard lock(mutex_);
    mail_.start_over = true;
    arrived_.notify_one();
  }

  Mail collect(Millis wait) {
    std::unique_lock lock(mutex_);
    arrived_.wait_for(lock, wait, [&] { return mail_.start_over || !mail_.acks.empty(); });
    return std::exchange(mail_, {});
  }

 private:
  static constexpr std::size_t most_acks = 10'000;
  std::mutex mutex_;
  std::condition_variable arrived_;
  Mail mail_;
};

MqttOptions driver_connection(const FarmSettings& farm, DriverInbox& inbox) {
  MqttOptions options;
  options.role = MqttRole::drivers;
  options.subscriptions = {pond_topic(farm.id, "+", Channel::telemetry_ack), status_topic(farm.id)};
  options.on_message = std::bind_front(&DriverInbox::on_message, &inbox);
  options.on_subscribed = [&inbox] { inbox.start_over(); };
  return options;
}

std::string new_boot_id() {
  std::random_device random;
  return fmt::format("{:08x}{:04x}", random(), random() & 0xFFFFU);
}

}  // namespace

Result<> run_drivers(const FarmSettings& farm, const MqttSettings& mqtt, const DriverSettings& settings,
                     const Clock& clock, const std::atomic<bool>& stop) {
  PONDWATCH_TRY(introduce_probes(settings, farm));
  auto spool = PONDWATCH_TRY(Spool::open(farm.data_dir / "spool", settings.spool_bytes));
  DriverInbox inbox;
  MqttClient client(mqtt, driver_connection(farm, inbox));
  const auto publish = [&](const std::string& pond, const Reading& reading) {
    return client.publish({pond_topic(farm.id, pond, Channel::telemetry), encode(reading)});
  };

  std::mutex mutex;  // Guards the resender, its spool and `troubles_seen`.
  ReadingResender resender(spool, {new_boot_id(), settings.probes.size(), settings.resend_after}, publish, clock.now());
  std::map<const ProbeSettings*, std::size_t> troubles_seen;
  {
    const Poller poller(settings, farm, clock, Poller::Mode::continuous,
                        [&](const ProbeSettings& probe, Reading reading) {
                          const std::lock_guard lock(mutex);
                          const auto troubles = reading.faults.size() + reading.notes.size();
                          const auto [seen, first] = troubles_seen.emplace(&probe, troubles);
                          if (first || std::exchange(seen->second, troubles) != troubles)
                            log_probe_answer(probe, reading);
                          resender.take(probe.pond, std::move(reading), clock.now());
                        });
    report_ready();
    for (bool busy = false; !stop; report_alive()) {
      // Even when busy, the short wait lets the buses have the lock.
      const auto mail = inbox.collect(busy ? 1ms : 200ms);
      const std::lock_guard lock(mutex);
      for (const auto& [pond, ack] : mail.acks) resender.confirm(pond, ack);
      if (mail.start_over) resender.start_over(clock.now());
      busy = resender.tick(clock.now());
    }
  }
  return spool.sync();
}

Result<> read_probes_once(const FarmSettings& farm, const DriverSettings& settings, std::ostream& out) {
  PONDWATCH_TRY(introduce_probes(settings, farm));
  const Clock clock;
  std::vector<Reading> readings(settings.probes.size());
  {
    const Poller poller(settings, farm, clock, Poller::Mode::once, [&](const ProbeSettings& probe, Reading reading) {
      reading.time = clock.now().wall;
      log_probe_answer(probe, reading);
      readings.at(static_cast<std::size_t>(&probe - settings.probes.data())) = std::move(reading);
    });
  }
  for (const auto& reading : readings) out << encode(reading) << '\n';
  const auto failed = std::ranges::count_if(readings, std::not_fn(serves_its_purpose));
  if (failed > 0) return fail("{} of {} probes gave no reading; see above for what to check", failed, readings.size());
  return {};
}

}  // namespace pondwatch
