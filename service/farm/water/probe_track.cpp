#include "service/farm/water/probe_track.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pondwatch {
namespace {

constexpr Millis slowest_gap = 30min;

Millis steady_time_of(Time time, Now now) { return now.steady - std::max(now.wall - time, 0ms); }

// QARTOD's spike and rate-of-change tests in one: a step that sound water does not make in that time.
bool is_jump(Quantity quantity, double change, Millis gap) {
  return std::abs(change) > facts(quantity).largest_step + facts(quantity).largest_step_per_hour * to_hours(gap);
}

}  // namespace

ProbeTrack::ProbeTrack(std::string sensor, Quantity quantity, Now now)
    : sensor_(std::move(sensor)), quantity_(quantity), time_(now.wall), measured_at_(now.steady) {}

ProbeTrack::ProbeTrack(const ProbeMemory& memory, Now now, Time trusted_from)
    : sensor_(memory.sensor),
      quantity_(memory.quantity),
      value_(memory.value),
      time_(memory.time),
      measured_at_(steady_time_of(memory.time, now)),
      usual_gap_(memory.usual_gap),
      unchanged_for_(memory.unchanged_for),
      fine_(memory.fine) {
  if ((time_ < trusted_from && !facts(quantity_).changes_slowly) || time_ > now.wall + late_after) {
    measured_at_ = std::min(measured_at_, now.steady - std::max(patience(), news_limit) - 1ms);
  }
}

bool ProbeTrack::has_newer_than(Time time, Now now) const {
  // Both clocks have to agree, or a wall clock set back would make every new reading look old.
  return value_ && time < time_ && steady_time_of(time, now) < measured_at_;
}

Quality ProbeTrack::take(double value, Time time, Now now) {
  const auto measured_at = steady_time_of(time, now);
  const auto gap = std::clamp(measured_at - measured_at_, 0ms, slowest_gap);
  auto quality = Quality::not_evaluated;
  if (value_) {
    if (!stale(measured_at)) quality = is_jump(quantity_, value - *value_, gap) ? Quality::suspect : Quality::good;
    // Sinks as time passes without a long gap, so a device that reports in bursts keeps its long one.
    // The wait for a late reading counts in full, as a logger that uploads in batches is quiet in between.
    const auto waited = std::clamp(age(now.steady), 0ms, slowest_gap);
    usual_gap_ = std::max(waited, now.steady - measured_at > late_after ? usual_gap_ : usual_gap_ - gap);
    unchanged_for_ = std::abs(value - *value_) < 1e-9 ? unchanged_for_ + gap : 0ms;
  }
  fine_ = fine_ || std::abs(value * 10 - std::round(value * 10)) > 1e-3;
  value_ = value;
  time_ = time;
  missed_ = false;
  measured_at_ = measured_at;
  // One that fails every other time stays one incident.
  if (now.steady - fault_at_ >= sample_period) fault_.reset();
  return frozen() ? Quality::suspect : quality;
}

void ProbeTrack::take_fault(std::string reason, Now now) {
  fault_ = std::move(reason);
  fault_at_ = now.steady;
}

void ProbeTrack::take_missed_poll(std::string reason, Now now) {
  if (std::exchange(missed_, true)) take_fault(std::move(reason), now);
}

Millis ProbeTrack::patience() const {
  if (by_hand()) return news_span(sensor_, quantity_);
  return facts(quantity_).changes_slowly ? 3h : std::max<Millis>(usual_gap_ * 5 / 2, 10min);
}

// The limits lie beyond the longest runs of healthy probes in real ponds: under an hour for oxygen (4 hours when it
// is near zero), 10 hours for temperature and for pH, and days for a pH probe that resolves only 0.1.
bool ProbeTrack::frozen() const {
  if (by_hand() || !value_) return false;
  switch (quantity_) {
    case Quantity::oxygen:
      return unchanged_for_ >= (*value_ < 0.5 ? 6h : fine_ ? 2h : 3h);
    case Quantity::temperature:
      return unchanged_for_ >= 16h;
    case Quantity::ph:
      return unchanged_for_ >= (fine_ ? 20h : 96h);
    default:
      return false;
  }
}

ProbeMemory ProbeTrack::memory(std::string_view pond) const {
  return {std::string(pond), sensor_, quantity_, value_, time_, usual_gap_, unchanged_for_, fine_};
}

}  // namespace pondwatch
