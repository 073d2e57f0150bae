#include "service/farm/alerts/oxygen_risk.hpp"

#include <algorithm>

namespace pondwatch {
namespace {

// Someone who is woken has to reach the pond, and the aerators need time to work.
constexpr Millis risk_horizon = 2h;

}  // namespace

void OxygenRisk::note(const Prediction& prediction, Now now) {
  bad_from_.reset();
  if (prediction.outlook && prediction.outlook->severe_at) {
    bad_from_ = now.steady + (*prediction.outlook->severe_at - now.wall) - risk_horizon;
  }
  if (prediction.forecast && prediction.forecast->levels[Quantity::oxygen] >= Level::medium) bad_from_ = now.steady;
}

void OxygenRisk::remember_fall() {
  for (const auto& probe : water_.probes()) {
    if (probe.quantity() == Quantity::oxygen && probe.value() && falling(probe))
      fell_at_ = std::max(fell_at_, {probe.heard_at()});
  }
}

bool OxygenRisk::high(Millis blind_for, Now now) const {
  if ((bad_from_ && *bad_from_ <= now.steady) || book_.find({AlertKind::forecast, Quantity::oxygen}) != nullptr)
    return true;
  if (const auto doubted = water_.doubted_oxygen(now); doubted && band_.low_level(*doubted) >= Level::light)
    return true;
  return std::ranges::any_of(water_.probes(), [&](const ProbeTrack& probe) {
    const bool long_ago = probe.age(now.steady) > blind_for + std::max<Millis>(1h, probe.patience());
    if (probe.quantity() != Quantity::oxygen || !probe.value() || long_ago) return false;
    const bool fell_before_clock_stepped =
        fell_at_ && probe.heard_at() >= *fell_at_ && probe.heard_at() <= *fell_at_ + 30min;
    return band_.low_level(*probe.value()) >= Level::light || falling(probe) || fell_before_clock_stepped;
  });
}

// Nearly every pond falls at night, so the fall has to be one that would make the water low within the horizon.
bool OxygenRisk::falling(const ProbeTrack& probe) const {
  constexpr double least_fall = 0.5;
  if (!band_.under) return false;
  for (Millis ago = sample_period; ago <= 1h; ago += sample_period) {
    const auto before = water_.history().at(sample_end(probe.time()) - ago, Quantity::oxygen);
    const double fall = before ? *before - *probe.value() : 0;
    const double to_come = fall * to_hours(risk_horizon) / to_hours(std::max<Millis>(ago, 30min));
    if (fall >= least_fall && *probe.value() - to_come < band_.under->front()) return true;
  }
  return false;
}

}  // namespace pondwatch
