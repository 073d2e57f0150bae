#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "drivers/feeder/rules.hpp"
#include "drivers/outputs/relay.hpp"

namespace pondwatch {

// Carries out one pond's commands, one at a time, in the order that makes a second dose impossible: decide, write the
// id down, move, write the result down.
class DoseController {
 public:
  struct ClockAndDisk {
    std::function<Now()> now;
    std::function<bool(Millis)> wait;  // False, at once, when the process is stopping.
    std::function<Result<>(const DoseHistory&)> save;
  };

  DoseController(PondFeeder feeder, Relay& relay, DoseHistory history, ClockAndDisk io);

  // Switches the motor off, and returns the results of doses that a crash cut short.
  std::vector<FeedResult> start_up();
  // Takes as long as the dose does. nullopt if there is nothing to report.
  std::optional<FeedResult> handle(std::string_view payload, bool retained);
  // Call every few seconds between commands: it repeats an "off" that was not confirmed, and clears a timer that
  // had to stay set.
  void idle();
  void accept_clock();

 private:
  struct MotorRun {
    Millis confirmed{};        // How long the motor is known to have run.
    std::string cut_short_by;  // Empty if it ran its time.
    bool relay_restarted = false;
  };

  // The time, which the history also keeps if it is the latest yet.
  Time note_time();
  void save_or_warn();
  Result<> switch_off(int attempts);
  void keep_timer_for(Millis span);
  [[nodiscard]] bool timer_is_needless() const;
  void clear_needless_timer();
  Result<std::optional<Millis>> prepare_relay(Millis run);
  FeedResult record_and_dose(const FeedCommand& command, Millis run);
  FeedResult run_motor(const FeedCommand& command, Millis run);
  MotorRun watch_motor(Millis on_sent, Millis on_answered, Millis run);
  [[nodiscard]] double grams(Millis run) const;

  PondFeeder feeder_;
  Relay& relay_;
  DoseHistory history_;
  ClockAndDisk io_;
  bool surely_off_ = false;
  bool warned_not_off_ = false;
  std::optional<Millis> timer_needed_until_;  // On the steady clock; nullopt once the relay's timer has been cleared.
};

}  // namespace pondwatch
