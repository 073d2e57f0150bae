#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <set>
#include <thread>

#include "drivers/runner/pond_water.hpp"
#include "proto/system/clock.hpp"

namespace pondwatch {

// Reads the probes on one thread per bus, so that a bus that hangs delays no other.
class Poller {
 public:
  // Called from the buses' threads. The reading has its sensor, values and faults.
  using Sink = std::function<void(const ProbeSettings& probe, Reading reading)>;
  enum class Mode { once, continuous };

  Poller(const DriverSettings& settings, const FarmSettings& farm, const Clock& clock, Mode mode, Sink sink);
  // Waits for the readings under way; with Mode::once, for all.
  ~Poller();
  Poller(const Poller&) = delete;
  Poller& operator=(const Poller&) = delete;

 private:
  void run_bus(const std::stop_token& stop, std::vector<const ProbeSettings*> probes);
  // Reads the probe and reports it, or returns false if it has to warm up first.
  bool take_turn(const std::stop_token& stop, const ProbeSettings& probe, Probe& device);
  Surroundings surroundings(const std::stop_token& stop, const ProbeSettings& probe);
  void note(const ProbeSettings& probe, const Values& values);

  const DriverSettings& settings_;
  const Clock& clock_;
  Mode mode_;
  Sink sink_;
  std::chrono::steady_clock::time_point first_round_ends_;

  std::mutex mutex_;
  std::condition_variable_any first_tried_;
  PondWater water_;
  std::set<const ProbeSettings*> tried_;
  std::vector<std::jthread> buses_;
};

}  // namespace pondwatch
