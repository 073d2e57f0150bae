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

}  // namespace

DoseController::DoseController(PondFeeder feeder, Actuator& actuator, DoseHistory history, World world)
    : feeder_(std::move(feeder)), actuator_(actuator), history_(std::move(history)), world_(std::move(world)) {}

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
  look_at_clock();
  save_or_warn();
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
    const auto decision = decide_dose(*command, retained, feeder_, history_, look_at_clock());
    if (const auto* run = std::get_if<verdict::Run>(&decision)) return give(*command, run->span);
    if (const auto* answer = std::get_if<FeedResult>(&decision)) {
      // The saved time keeps it expired even if the box restarts with an earlier clock.
      if (answer->status == FeedStatus::expired) save_or_warn();
      return *answer;
    }
    const auto* wait = std::get_if<verdict::Wait>(&decision);
    if (wait == nullptr || !world_.wait(wait->span)) return std::nullopt;
  }
}

void DoseController::idle() {
  look_at_clock();
  if (!surely_off_) std::ignore = switch_off(1);
}

void DoseController::accept_clock() {
  history_.accept_clock(world_.now().wall);
  save_or_warn();
}

Time DoseController::look_at_clock() {
  const auto now = world_.now().wall;
  history_.latest = std::max(history_.latest, now);
  return now;
}

void DoseController::save_or_warn() {
  if (const auto saved = world_.save(history_); !saved) log::error("Pond {}: {}", feeder_.pond, saved.error().message);
}

Result<> DoseController::switch_off(int attempts) {
  auto outcome = actuator_.stop();
  while (!outcome && --attempts > 0) outcome = actuator_.stop();
  surely_off_ = outcome.has_value();
  if (std::exchange(warned_not_off_, !surely_off_) == surely_off_) {
    if (outcome) {
      log::info("Pond {}: the relay answers again, and is off.", feeder_.pond);
    } else {
      log::error("Pond {}: cannot switch the motor off, and will keep trying: {}", feeder_.pond,
                 outcome.error().message);
    }
  }
  return outcome;
}

FeedResult DoseController::give(const FeedCommand& command, Millis run) {
  auto begun = history_;
  begun.begin(command);
  if (const auto saved = world_.save(begun); !saved) {
    return {command.id, FeedStatus::refused, 0, saved.error().during("the id cannot be recorded").message};
  }
  history_ = std::move(begun);
  auto result = drive(command, run);
  history_.finish(result);
  look_at_clock();
  save_or_warn();
  return result;
}

FeedResult DoseController::drive(const FeedCommand& command, Millis run) {
  const auto failed = [&](double given_g, std::string_view what, const Error& error) {
    return FeedResult{command.id, FeedStatus::failed, given_g, error.during(what).message};
  };
  auto timer = actuator_.arm(run);
  for (int attempt = 1; !timer && attempt < relay_attempts && world_.wait(1s); ++attempt) timer = actuator_.arm(run);
  if (!timer) return failed(0, "the motor was not started", timer.error());
  if (world_.now().wall >= command.expires) {
    return {command.id, FeedStatus::expired, 0, "it expired while the relay was being made ready"};
  }

  const auto asked = world_.now().steady;
  if (const auto on = actuator_.start(); !on) {
    const bool off = switch_off(relay_attempts).has_value();
    surely_off_ = false;  // The "on" may still be on its way, so idle() says "off" once more.
    return failed(0, off ? "the motor ran briefly or not at all" : "the motor may be running", on.error());
  }
  const auto started = world_.now().steady;
  const auto watched = watch(asked, started, run);
  if (const auto off = switch_off(relay_attempts); !off) {
    return failed(grams(std::min(watched.confirmed, run)),
                  *timer ? "the relay fell silent mid-dose, so more may have been given"
                         : "the motor may still be running; switch it off by hand",
                  off.error());
  }
  if (watched.cut_short_by.empty()) {
    const auto ran = std::min(world_.now().steady - started, timer->value_or(Millis::max()));
    if (ran <= run + motor_time_tolerance) return {command.id, FeedStatus::dispensed, command.amount_g, ""};
    return {command.id, FeedStatus::dispensed, grams(ran),
            fmt::format("the motor was switched off {:.1f} s late", to_seconds(ran - run))};
  }
  return {command.id, FeedStatus::partial, grams(std::min(watched.confirmed, run)), watched.cut_short_by};
}

// The device's own timer began somewhere between `asked` and `started`.
DoseController::Watched DoseController::watch(Millis asked, Millis started, Millis run) {
  Watched watched;
  const auto elapsed = [&] { return world_.now().steady - started; };
  for (auto left = run; left > 0ms; left = run - elapsed()) {
    if (left > relay_check_margin) {
      const auto before = elapsed();
      const auto running = actuator_.running();
      if (running == true) watched.confirmed = before;
      if (running == false && world_.now().steady - asked < run - motor_time_tolerance) {
        watched.cut_short_by = "the relay switched off early; check its power";
        break;
      }
    }
    if (!world_.wait(std::clamp(run - elapsed(), 0ms, relay_check_period))) {
      return {elapsed(), "the controller was stopped mid-dose"};
    }
  }
  return watched;
}

double DoseController::grams(Millis run) const {
  return std::round(to_seconds(run) * feeder_.grams_per_second * 10) / 10;
}

}  // namespace pondwatch
