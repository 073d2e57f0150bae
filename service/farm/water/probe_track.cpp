#include "service/farm/water/probe_track.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pondwatch {
namespace {

// QARTOD's spike and rate-of-change tests in one: a step that sound water does not make in that time.
bool is_jump(Quantity quantity, double change, Millis gap) {
  return std::abs(change) > facts(quantity).largest_step + facts(quantity).largest_step_per_hour * to_hours(gap);
}

}  // namespace

ProbeTrack::ProbeTrack(std::string sensor, Quantity quantity, Now now)
    : sensor_(std::move(sensor)),
      quantity_(quantity),
      time_(now.wall),
      measured_at_(now.steady),
      heard_at_(now.steady) {}

ProbeTrack::ProbeTrack(const ProbeMemory& memory, Now now, Time trusted_from)
    : sensor_(memory.sensor),
      quantity_(memory.quantity),
      value_(memory.value),
      time_(memory.time),
      stored_time_(memory.time),
      measured_at_(steady_time_of(memory.time, now)),
      heard_at_(measured_at_),
      rhythm_(memory.usual_gap),
      stillness_(memory),
      percent_doubt_(memory.percentage, now.steady),
      waited_(memory.waited),
      remembered_(true) {
  const bool from_the_future = time_ > now.wall + late_after;
  // A probe's clock may be a little ahead of the box's.
  age_unknown_ = from_the_future || (time_ - late_after < trusted_from && !facts(quantity_).changes_slowly);
  // After a boot the clock may have stood still for a while. One that has gone back tells nothing at all.
  const Millis least_age = from_the_future ? 1h : news_limit;
  if (age_unknown_) heard_at_ = measured_at_ = std::min(measured_at_, now.steady - least_age - 1ms);
}

void ProbeTrack::follow_clock(Now now) {
  if (remembered_) heard_at_ = measured_at_ = std::min(measured_at_, steady_time_of(time_, now));
  if (dated_by_box_) time_ = now.wall - age(now.steady);
}

bool ProbeTrack::has_newer_than(Time time, Now now) const {
  // Both clocks have to agree, or a wall clock set back would make every new reading look old.
  return value_ && time < time_ && steady_time_of(time, now) < measured_at_;
}

Quality ProbeTrack::take(double value, double raw, Time time, Now now) {
  auto measured_at = steady_time_of(time, now);
  // The box's clock may have stepped ahead, but the probe's own says how long after its last value this one came.
  if (value_ && time > time_ && !by_hand()) {
    measured_at = std::clamp(measured_at_ + (time - time_), measured_at, now.steady);
  }
  const auto gap = value_ ? std::clamp(measured_at - measured_at_, 0ms, longest_gap()) : 0ms;
  auto quality = Quality::not_evaluated;
  if (!stale(measured_at)) quality = is_jump(quantity_, value - *value_, gap) ? Quality::suspect : Quality::good;
  rhythm_.note_report(now.steady, age(now.steady));
  const bool clock_stopped = value_ && time == time_;
  const auto still_for =
      clock_stopped ? now.steady - still_at_.value_or(heard_at_) : measured_at - still_at_.value_or(measured_at_);
  stillness_.take(raw, std::clamp(still_for, 0ms, clock_stopped ? longest_gap() : gap));
  still_at_.reset();
  value_ = value;
  stored_time_ = time_ = time;
  dated_by_box_ = by_hand();
  measured_at_ = measured_at;
  heard_at_ = now.steady;
  missed_ = age_unknown_ = waited_ = remembered_ = false;
  if (!stale(now.steady)) doubted_.reset();
  // One that fails every other time stays one incident.
  if (now.steady - fault_at_ >= sample_period) fault_.reset();
  return stuck_for() ? Quality::suspect : quality;
}

void ProbeTrack::note_still(double raw, Now now) {
  if (!value_ || !stillness_.fits(raw)) return;
  stillness_.take(raw, std::clamp(now.steady - still_at_.value_or(heard_at_), 0ms, longest_gap()));
  still_at_ = now.steady;
}

void ProbeTrack::take_fault(std::string reason, Now now) {
  fault_ = std::move(reason);
  fault_at_ = now.steady;
}

void ProbeTrack::take_missed_poll(std::string reason, Now now) {
  if (std::exchange(missed_, true)) take_fault(std::move(reason), now);
}

void ProbeTrack::take_doubted(double value, Time time, bool late, Now now) {
  constexpr Millis within_one_batch = 5s;
  if (!doubted(now)) doubted_ = Doubted{};
  const bool batch_has_newer = time < doubted_->time && now.steady - doubted_->heard_at < within_one_batch;
  if (!batch_has_newer) {
    doubted_->value = value;
    doubted_->time = time;
  }
  doubted_->heard_at = now.steady;
  const bool run_goes_on = late && doubted_->late_since != Millis::max();
  // Times that advance much faster than the clock are a backlog that is catching up.
  if (run_goes_on && time - doubted_->first_time <= 2 * (now.steady - doubted_->late_since) + late_after) return;
  doubted_->late_since = late ? now.steady : Millis::max();
  doubted_->first_time = time;
}

// A gateway may go on resending a dead probe's last value, which must not keep it fresh.
void ProbeTrack::take_repeat(double value, Time time, bool resting, Now now) {
  const bool never_was_fresh = value_ && !age_unknown_ && heard_at_ - measured_at_ > patience();
  const bool is_newer = doubted(now) && time > doubted_->time;
  // A probe whose clock is behind only seems to repeat itself when its counter starts again.
  const bool late = never_was_fresh || (is_newer && doubted_->late_since != Millis::max());
  if (never_was_fresh || !doubted(now) || is_newer) take_doubted(value, time, late && !resting, now);
}

std::optional<double> ProbeTrack::doubted(Now now) const {
  constexpr Millis remembered_for = 75min;
  return doubted_ && now.steady - doubted_->heard_at <= remembered_for ? std::optional(doubted_->value) : std::nullopt;
}

bool ProbeTrack::insists(Now now) const {
  if (!doubted(now) || doubted_->late_since > doubted_->heard_at - 1min) return false;
  if (doubted_->believed) return doubted_->heard_at > measured_at_;
  return stale(now.steady) || age(now.steady) >= std::max<Millis>(rhythm_.gap() * 3 / 4, late_after);
}

void ProbeTrack::believe_doubted(Now now) {
  auto doubted = doubted_.value();
  take(doubted.value, raw_ ? raw_->value : doubted.value, now.wall, now);
  doubted.believed = true;
  doubted_ = doubted;
}

std::optional<Millis> ProbeTrack::stuck_for() const {
  return by_hand() || !value_ ? std::nullopt : stillness_.stuck_for(quantity_);
}

Millis ProbeTrack::patience() const {
  if (by_hand()) return std::max(held_for_, news_span(sensor_, quantity_));
  return std::max({held_for_, rhythm_.holds_for(heard_at_ - measured_at_),
                   facts(quantity_).changes_slowly ? Millis(3h) : least_patience});
}

ProbeMemory ProbeTrack::memory(std::string_view pond) const {
  const auto usual_gap = rhythm_.holds_for(heard_at_ - measured_at_) * 2 / 5;  // Without lateness that has ended.
  ProbeMemory memory{std::string(pond), sensor_, quantity_, value_, time_, usual_gap};
  stillness_.save(memory);
  memory.percentage = percent_doubt_.percentage();
  memory.waited = waited_;
  return memory;
}

}  // namespace pondwatch
