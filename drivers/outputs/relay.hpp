#pragma once

#include <memory>
#include <optional>

#include "drivers/outputs/settings.hpp"

namespace pondwatch {

// What relays count time in.
using TenthsOfSeconds = std::chrono::duration<std::int64_t, std::deci>;

struct RelayState {
  bool on = false;
  std::optional<std::chrono::seconds> uptime;  // Since the device last started, rounded down, if it says.
};

// A relay that is switched on for a limited time. Off is its safe state, to which its own timer returns it if we die.
// What that means for a motor is up to the wiring: on the normally open contact it stops, and on the normally closed
// one it runs. For one thread.
class Relay {
 public:
  virtual ~Relay() = default;
  // Switches it off, checks the device, and sets its timer for the next switch_on(); this may be repeated. Returns
  // after how long the device will switch off by itself, or nullopt if it will not.
  virtual Result<std::optional<Millis>> prepare(Millis on_for) = 0;
  // Sent once: after an error the relay may be on all the same.
  virtual Result<> switch_on() = 0;
  // Asking changes nothing, the timer included.
  virtual Result<RelayState> state() = 0;
  virtual Result<> switch_off() = 0;
  // Takes back what prepare() set, where that would also cut short a run started by hand. Only while it is off.
  virtual Result<> clear_timer() { return {}; }
};

std::unique_ptr<Relay> make_relay(const Output& output);

}  // namespace pondwatch
