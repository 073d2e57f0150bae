#include "drivers/feeder/controller.hpp"

#include <algorithm>
#include <cmath>

#include "proto/codec/messages.hpp"
#include "proto/system/log.hpp"

namespace pondwatch {
namespace {

constexpr int relay_attempts = 3;
constexpr Millis relay_check_period = 2s;
// No check starts this close to the end of a dose, where a slow answer would delay the "off".
constexpr Millis relay_check_margin = 3s;
constexpr Millis motor_time_tolerance = 1s;
// How long an "on" that was never answered may still be on its way. Until then, it has to find the timer set.
constexpr Millis longest_stray_on = 2min;

// A device that restarts may switch the relay on again and start its timer afresh.
bool restarted_within(Millis span, const Result<RelayState>& state) {
  return state && state->uptime && *state->uptime + 1s <= span;
}

}  // namespace

DoseController::DoseController(PondFeeder feeder, Relay& relay, DoseHistory history, ClockAndDisk io)
    : feeder_(std::move(feeder)), relay_(relay), history_(std::move(history)), io_(std::move(io)) {}

std::vector<FeedResult> DoseController::start_up() {
  std::ignore = switch_off(1);
  std::vector<FeedResult> results;
  for (auto& dose : history_.doses) {
    if (dose.result) continue;
    dose.result = FeedResult{
        dose.id, FeedStatus::failed, 0,
        fmt::format("the controller died mid-dose; all {:g} g may have been given, so check before feeding by hand",
                    dose.ordered_g)};
    results.push_back(*dose.result);
  }
  note_time();
  save_or_warn();
  const bool last_failed = !history_.doses.empty() && history_.doses.back().result->status == FeedStatus::failed;
  keep_timer_for(last_failed || !results.empty() ? longest_stray_on : 0ms);
  clear_needless_timer();
  return results;
}

std::optional<FeedResult> DoseController::handle(std::string_view payload, bool retained) {
  const auto command = decode_feed_command(payload);
  if (!command) {
    log::warning("Pond {}: unreadable feed command: {}", feeder_.pond, command.error().message);
    const auto id = message_id(payload);
    if (id.empty()) return std::nullopt;
    return FeedResult{id, FeedStatus::refused, 0, command.error().message};
  }
  while (true) {
    const auto decision = decide_dose(*command, retained, feeder_, history_, note_time());
    if (const auto* run = std::get_if<verdict::Run>(&decision)) return record_and_dose(*command, run->span);
    if (const auto* answer = std::get_if<FeedResult>(&decision)) {
      // The saved time keeps it expired even if the box restarts with an earlier clock.
      if (answer->status == FeedStatus::expired) save_or_warn();
      return *answer;
    }
    const auto* wait = std::get_if<verdict::Wait>(&decision);
    if (wait == nullptr || !io_.wait(wait->span)) return std::nullopt;
  }
}

void DoseController::idle() {
  note_time();
  if (!surely_off_ || timer_is_needless()) std::ignore = switch_off(1);
  clear_needless_timer();
}

void DoseController::accept_clock() {
  history_.accept_clock(io_.now().wall);
  save_or_warn();
}

Time DoseController::note_time() {
  const auto now = io_.now().wall;
  history_.latest = std::max(history_.latest, now);
  return now;
}

void DoseController::save_or_warn() {
  if (const auto saved = io_.save(history_); !saved) log::error("Pond {}: {}", feeder_.pond, saved.error().message);
}

Result<> DoseController::switch_off(int attempts) {
  auto outcome = relay_.switch_off();
  for (int attempt = 1; !outcome && attempt < attempts; ++attempt) outcome = relay_.switch_off();
  surely_off_ = outcome.has_value();
  if (!outcome && !warned_not_off_) {
    log::error("Pond {}: cannot switch the motor off, and will keep trying: {}", feeder_.pond, outcome.error().message);
  } else if (outcome && warned_not_off_) {
    log::info("Pond {}: the relay answers again, and is off.", feeder_.pond);
  }
  warned_not_off_ = !outcome;
  return outcome;
}

void DoseController::keep_timer_for(Millis span) {
  const auto until = io_.now().steady + span;
  timer_needed_until_ = std::max(until, timer_needed_until_.value_or(until));
}

bool DoseController::timer_is_needless() const {
  return timer_needed_until_ && io_.now().steady >= *timer_needed_until_;
}

// A timer left set would cut a later weighing run short, and every meal worked out from that run would be too large.
void DoseController::clear_needless_timer() {
  if (surely_off_ && timer_is_needless() && relay_.clear_timer()) timer_needed_until_.reset();
}

Result<std::optional<Millis>> DoseController::prepare_relay(Millis run) {
  for (int attempt = 1;; ++attempt) {
    auto timer = relay_.prepare(run);
    if (timer || attempt == relay_attempts || !io_.wait(1s)) return timer;
  }
}

FeedResult DoseController::record_and_dose(const FeedCommand& command, Millis run) {
  auto begun = history_;
  begun.begin(command);
  if (const auto saved = io_.save(begun); !saved) {
    return {command.id, FeedStatus::refused, 0, saved.error().during("the id cannot be recorded").message};
  }
  history_ = std::move(begun);
  auto result = run_motor(command, run);
  history_.finish(result);
  note_time();
  save_or_warn();
  keep_timer_for(0ms);
  clear_needless_timer();
  return result;
}

FeedResult DoseController::run_motor(const FeedCommand& command, Millis run) {
  const auto failed = [&](double given_g, std::string_view what, const Error& error) {
    return FeedResult{command.id, FeedStatus::failed, given_g, error.during(what).message};
  };
  const auto timer = prepare_relay(run);
  if (!timer) return failed(0, "the motor was not started", timer.error());
  if (io_.now().wall >= command.expires) {
    return {command.id, FeedStatus::expired, 0, "it expired while the relay was being made ready"};
  }

  const auto on_sent = io_.now().steady;
  if (const auto on = relay_.switch_on(); !on) {
    const bool off = switch_off(relay_attempts).has_value();
    surely_off_ = false;  // The "on" may still be on its way, so idle() says "off" once more.
    keep_timer_for(longest_stray_on);
    return failed(0, off ? "the motor ran briefly or not at all" : "the motor may be running", on.error());
  }
  const auto on_answered = io_.now().steady;
  const auto motor_run = watch_motor(on_sent, on_answered, run);
  const double confirmed_g = grams(std::min(motor_run.confirmed, run));
  if (const auto off = switch_off(relay_attempts); !off) {
    const bool stops_by_itself = timer->has_value();
    return failed(confirmed_g,
                  stops_by_itself ? "the relay fell silent mid-dose, so more may have been given"
                                  : "the motor may still be running; switch it off by hand",
                  off.error());
  }
  const auto until_off = io_.now().steady - on_answered;
  const bool off_was_late = until_off > run + motor_time_tolerance;
  if (motor_run.relay_restarted || (off_was_late && restarted_within(until_off, relay_.state()))) {
    return {command.id, FeedStatus::failed, confirmed_g,
            "the relay restarted mid-dose, so more may have been given; check its power and Wi-Fi"};
  }
  if (!motor_run.cut_short_by.empty()) return {command.id, FeedStatus::partial, confirmed_g, motor_run.cut_short_by};

  // However late our "off" came, the relay's timer ended the run no later than it said.
  const auto ran = std::min(until_off, timer->value_or(Millis::max()));
  if (ran <= run + motor_time_tolerance) return {command.id, FeedStatus::dispensed, command.amount_g, ""};
  return {command.id, FeedStatus::dispensed, grams(ran),
          fmt::format("the motor was switched off {:.1f} s late", to_seconds(ran - run))};
}

// The device's own timer began somewhere between `on_sent` and `on_answered`.
DoseController::MotorRun DoseController::watch_motor(Millis on_sent, Millis on_answered, Millis run) {
  MotorRun motor_run;
  const auto elapsed = [&] { return io_.now().steady - on_answered; };
  for (auto left = run; left > 0ms; left = run - elapsed()) {
    if (left > relay_check_margin) {
      const auto checked_at = elapsed();
      const auto state = relay_.state();  // No answer proves nothing either way.
      motor_run.relay_restarted = restarted_within(checked_at, state);
      if (motor_run.relay_restarted) break;
      if (state && state->on) motor_run.confirmed = checked_at;
      const bool timer_may_have_ended = io_.now().steady - on_sent >= run - motor_time_tolerance;
      if (state && !state->on && !timer_may_have_ended) {
        motor_run.cut_short_by = "the relay switched off early; check its power";
        break;
      }
    }
    if (!io_.wait(std::clamp(run - elapsed(), 0ms, relay_check_period))) {
      return {elapsed(), "the controller was stopped mid-dose"};
    }
  }
  return motor_run;
}

double DoseController::grams(Millis run) const {
  return std::round(to_seconds(run) * feeder_.grams_per_second * 10) / 10;
}

}  // namespace pondwatch
