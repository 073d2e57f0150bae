#include "drivers/feeder/rules.hpp"

#include <algorithm>
#include <cmath>

namespace pondwatch {
namespace {

// How far the daemon's clock and this one may differ, and how far this one may be corrected backwards.
constexpr Millis feeder_clock_slack = 2min;
constexpr Millis longest_command_life = 24h;

FeedResult answer_to_duplicate(const Dose& dose) {
  FeedResult result{dose.id, FeedStatus::duplicate, 0, "already begun; the amount is not known"};
  if (dose.result) {
    result.dispensed_g = dose.result->dispensed_g;
    result.reason = fmt::format("the first time: {}", name(dose.result->status));
    if (!dose.result->reason.empty()) result.reason += ", " + dose.result->reason;
  }
  return result;
}

// Why a new, unexpired command must not be obeyed.
std::optional<std::string> objection_to(const FeedCommand& command, const PondFeeder& feeder,
                                        const DoseHistory& history, Time now) {
  if (command.time == Time{} || command.expires - command.time > longest_command_life) {
    return "the command needs a `time` at most 24 hours before `expires`";
  }
  if (now < history.latest - feeder_clock_slack) {
    return fmt::format("the feeder's clock went back from {} to {}; set it, or if it is right send a `clock` record",
                       rfc3339(history.latest), rfc3339(now));
  }
  if (command.time > now + feeder_clock_slack) {
    return fmt::format("the meal is in the future by the feeder's clock, which says {}", rfc3339(now));
  }
  if (command.time < history.complete_from) {
    return fmt::format("the id log reaches back only to {}, so this meal may have been given",
                       rfc3339(history.complete_from));
  }
  const double most_g = to_seconds(feeder.max_run) * feeder.grams_per_second;
  if (!(command.amount_g > 0 && command.amount_g <= most_g)) {
    return fmt::format("{:g} g is more than the {:g} g that max_run_s allows", command.amount_g, most_g);
  }
  return std::nullopt;
}

}  // namespace

void DoseHistory::begin(const FeedCommand& command) {
  if (doses.size() >= most_doses) {
    const auto oldest = std::ranges::min_element(doses, {}, &Dose::time);
    complete_from = std::max(complete_from, oldest->time + 1ms);
    doses.erase(oldest);
  }
  doses.push_back({command.id, command.time, command.amount_g});
}

void DoseHistory::finish(const FeedResult& result) {
  const auto dose = std::ranges::find(doses, result.id, &Dose::id);
  if (dose != doses.end()) dose->result = result;
}

void DoseHistory::accept_clock(Time now) {
  latest = now;
  complete_from = std::min(complete_from, now);
}

void DoseHistory::take_in(const DoseHistory& saved, Time restored) {
  for (const auto& dose : saved.doses) {
    if (std::ranges::count(doses, dose.id, &Dose::id) == 0) doses.push_back(dose);
  }
  std::ranges::stable_sort(doses, {}, &Dose::time);
  complete_from = std::max({complete_from, saved.complete_from, restored});
  latest = std::max(latest, saved.latest);
  for (; doses.size() > most_doses; doses.erase(doses.begin())) {
    complete_from = std::max(complete_from, doses.front().time + 1ms);
  }
}

DoseDecision decide_dose(const FeedCommand& command, bool retained, const PondFeeder& feeder,
                         const DoseHistory& history, Time now) {
  if (command.amount_g == 0) return verdict::Ignore{};
  if (const auto dose = std::ranges::find(history.doses, command.id, &Dose::id); dose != history.doses.end()) {
    return answer_to_duplicate(*dose);
  }
  if (retained) return FeedResult{command.id, FeedStatus::refused, 0, "a feed command must not be retained"};
  // A small step back of the clock does not revive a command. A large one is refused below, with its own reason.
  const auto latest_believed = std::clamp(history.latest, now, now + feeder_clock_slack);
  if (latest_believed >= command.expires) {
    return FeedResult{command.id, FeedStatus::expired, 0, fmt::format("it expired at {}", rfc3339(command.expires))};
  }
  if (const auto objection = objection_to(command, feeder, history, now)) {
    return FeedResult{command.id, FeedStatus::refused, 0, *objection};
  }
  if (now < command.time) return verdict::Wait{command.time - now};
  return verdict::Run{std::max(1ms, Millis{std::llround(command.amount_g / feeder.grams_per_second * 1000)})};
}

}  // namespace pondwatch
