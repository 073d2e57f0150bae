#include "drivers/runner/poller.hpp"

#include <algorithm>

#include "drivers/probes/ds18b20.hpp"
#include "drivers/probes/modbus_probe.hpp"

namespace pondwatch {
namespace {

std::unique_ptr<Probe> make_probe(const ProbeSettings& probe, ModbusLink& modbus) {
  if (const auto* profile = std::get_if<std::shared_ptr<const Profile>>(&probe.model)) {
    return std::make_unique<ModbusProbe>(modbus, probe.device, *profile, probe.compensated);
  }
  if (const auto* ezo = std::get_if<EzoModel>(&probe.model)) {
    return std::make_unique<EzoProbe>(*ezo, [device = probe.device] {
      return device.port.i2c() ? open_i2c(device).map(ezo_over_i2c) : open_serial(device).map(ezo_over_uart);
    });
  }
  return std::make_unique<Ds18b20Probe>(probe.device.port.file, std::get<Ds18b20Model>(probe.model).serial);
}

void sleep_unless_stopped(const std::stop_token& stop, std::chrono::microseconds span) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, span, [] { return false; });
}

}  // namespace

Poller::Poller(const DriverSettings& settings, const FarmSettings& farm, const Clock& clock, Mode mode, Sink sink)
    : settings_(settings),
      clock_(clock),
      mode_(mode),
      sink_(std::move(sink)),
      first_round_ends_(std::chrono::steady_clock::now() + (mode == Mode::once ? 60s : 4s)),
      water_(farm) {
  std::map<std::string, std::vector<const ProbeSettings*>> by_port;
  for (const auto& probe : settings.probes) by_port[probe.device.port.name()].push_back(&probe);
  for (const auto& bus : by_port) {
    buses_.emplace_back([this, probes = bus.second](const std::stop_token& stop) { run_bus(stop, probes); });
  }
}

Poller::~Poller() {
  if (mode_ == Mode::continuous) {
    for (auto& bus : buses_) bus.request_stop();
  }
  for (auto& bus : buses_) bus.join();
}

void Poller::run_bus(const std::stop_token& stop, std::vector<const ProbeSettings*> probes) {
  struct Turn {
    const ProbeSettings* settings;
    std::unique_ptr<Probe> probe;
  };
  const auto modbus = make_modbus_link();
  std::ranges::stable_sort(probes, {}, [](const ProbeSettings* probe) { return reading_order(*probe); });
  std::multimap<Millis, Turn> turns;  // By when they are due.
  const auto start = clock_.now().steady;
  for (const auto* probe : probes) turns.emplace(start, Turn{probe, make_probe(*probe, *modbus)});

  while (!turns.empty()) {
    auto turn = turns.extract(turns.begin());
    const auto idle = turn.key() - clock_.now().steady;
    if (idle > 1s) modbus->release();
    if (idle > 0ms) sleep_unless_stopped(stop, clock_.real(idle));
    if (stop.stop_requested()) return;

    const auto& probe = *turn.mapped().settings;
    auto& device = *turn.mapped().probe;
    const bool reported = take_turn(stop, probe, device);
    // Turns that a slow bus has missed are not made up.
    turn.key() = reported ? std::max(turn.key() + probe.interval, clock_.now().steady) : device.warm_at();
    if (mode_ == Mode::continuous) turns.insert(std::move(turn));
  }
}

// Warming up is no fault, so nothing is reported for it. Only a single round holds up the bus to wait for it.
bool Poller::take_turn(const std::stop_token& stop, const ProbeSettings& probe, Probe& device) {
  const auto water = surroundings(stop, probe);
  const auto began = clock_.now().steady;
  auto reading = measure(device, water, began);
  const bool warming_up = began < device.warm_at();
  if (warming_up && mode_ == Mode::once) {
    sleep_unless_stopped(stop, clock_.real(std::max(device.warm_at() - clock_.now().steady, 0ms)));
    reading = measure(device, water, std::max(device.warm_at(), clock_.now().steady));
  }
  reading.sensor = probe.sensor;
  note(probe, reading.values);
  if (warming_up && mode_ == Mode::continuous) return false;
  sink_(probe, std::move(reading));
  return true;
}

// A first reading waits a little for the temperature and salinity that other buses are about to measure.
Surroundings Poller::surroundings(const std::stop_token& stop, const ProbeSettings& probe) {
  std::unique_lock lock(mutex_);
  first_tried_.wait_until(lock, stop, first_round_ends_, [&] {
    return tried_.contains(&probe) || std::ranges::none_of(settings_.probes, [&](const ProbeSettings& other) {
             return waits_for(probe, other) && !tried_.contains(&other);
           });
  });
  return water_.around(probe, clock_.now().steady);
}

void Poller::note(const ProbeSettings& probe, const Values& values) {
  const std::lock_guard lock(mutex_);
  water_.note(probe, values, clock_.now().steady);
  if (tried_.insert(&probe).second) first_tried_.notify_all();
}

}  // namespace pondwatch
