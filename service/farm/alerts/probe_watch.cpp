#include "service/farm/alerts/probe_watch.hpp"

#include <algorithm>

#include "proto/base/strings.hpp"

namespace pondwatch {
namespace {

constexpr int comparisons_to_decide = 4;
constexpr Millis unreadable_lasts = 40min;  // Past the next message of the slowest probe.

// Two places in a pond do differ, most of all in the afternoon's supersaturated surface water.
double tolerated_difference(Quantity quantity, double higher) {
  const double least = facts(quantity).probes_may_differ;
  return quantity == Quantity::oxygen ? std::max(least, higher / 4) : least;
}

}  // namespace

bool oxygen_at_risk(const AlertBook& book) {
  return book.level({AlertKind::water, Quantity::oxygen}) >= Level::medium ||
         book.find({AlertKind::forecast, Quantity::oxygen}) != nullptr;
}

void ProbeWatch::compare(Quantity quantity, Now now) {
  const auto [low, high] = spread(quantity, now);
  if (low == high) return;
  const double share = (*high->value() - *low->value()) / tolerated_difference(quantity, *high->value());
  auto& streak = streaks_[quantity];
  streak = share > 1     ? std::clamp(streak + 1, 1, comparisons_to_decide)
           : share < 0.7 ? std::clamp(streak - 1, -comparisons_to_decide, -1)
                         : 0;
}

void ProbeWatch::review(Now now) {
  std::vector<Subject> standing;
  for (const auto& probe : water_.probes()) review_probe(probe, now, standing);
  for (const auto quantity : measured_quantities) review_agreement(quantity, now, standing);
  if (unreadable_ && now.steady - unreadable_->second >= unreadable_lasts) unreadable_.reset();
  if (unreadable_) {
    const auto& subject = standing.emplace_back(Subject{AlertKind::sensor, std::nullopt, "unreadable"});
    // With no probe that works, nothing else will say that the pond is not being watched.
    const auto level = water_.usually_reported(Quantity::oxygen) ? Level::light : Level::medium;
    if (book_.level(subject) != level) {
      book_.set({subject, level,
                 context_.texts("alerts.probe.unreadable",
                                {{"pond", pond_.name}, {"reason", printable(unreadable_->first, 200)}})},
                now.wall);
    }
  }
  book_.clear_others(AlertKind::sensor, standing, now.wall);
}

void ProbeWatch::review_probe(const ProbeTrack& probe, Now now, std::vector<Subject>& standing) {
  const auto kind = trouble(probe, now);
  if (kind == Trouble::none || spoken_for(probe, kind, now)) return;
  const Subject subject{AlertKind::sensor, probe.quantity(), "probe:" + probe.sensor()};
  const auto standing_level = book_.level(subject);
  auto level = urgency(probe, kind, now);
  if (probe.stale(now.steady) && silence_explained(probe, now)) {
    level = std::max(standing_level, kind == Trouble::failing ? Level::light : Level::none);
  }
  if (level == Level::none) return;
  standing.push_back(subject);
  if (level != standing_level) book_.set({subject, level, describe(probe, kind, level)}, now.wall);
}

ProbeWatch::Trouble ProbeWatch::trouble(const ProbeTrack& probe, Now now) const {
  if (probe.by_hand() || water_.in_maintenance(probe, now)) return Trouble::none;
  if (probe.fault()) return Trouble::failing;
  if (!probe.stale(now.steady)) return water_.frozen(probe) ? Trouble::frozen : Trouble::none;
  // After maintenance a probe gets its usual time to report again.
  const auto back = water_.care().last_maintenance_end(probe.sensor(), now.wall);
  return back && now.wall - *back <= probe.patience() ? Trouble::none : Trouble::silent;
}

// A sensor that fails as a whole gets one alert, about its oxygen if it has that.
bool ProbeWatch::spoken_for(const ProbeTrack& probe, Trouble kind, Now now) const {
  const auto rank = [](const ProbeTrack& one) { return std::pair{one.quantity() != Quantity::oxygen, one.quantity()}; };
  return std::ranges::any_of(water_.probes(), [&](const ProbeTrack& other) {
    return rank(other) < rank(probe) && other.sensor() == probe.sensor() && trouble(other, now) == kind &&
           other.fault() == probe.fault();
  });
}

bool ProbeWatch::silence_explained(const ProbeTrack& probe, Now now) {
  auto& hearing = context_.hearing;
  if (now.steady - hearing.listening_since <= probe.patience()) return true;
  const auto missed_report = now.steady - probe.age(now.steady) + probe.usual_gap() + 1min;
  const bool farm_wide = hearing.several_ponds && hearing.last_value <= missed_report;
  hearing.silence_is_farm_wide = hearing.silence_is_farm_wide || farm_wide;
  return farm_wide;
}

// Only a pond whose oxygen can no longer be seen is worth waking someone for.
Level ProbeWatch::urgency(const ProbeTrack& probe, Trouble kind, Now now) const {
  if (probe.quantity() != Quantity::oxygen || water_.watched(Quantity::oxygen, now)) return Level::light;
  const auto blind_for = kind == Trouble::frozen ? probe.unchanged_for() - 3h : probe.age(now.steady);
  // Once severe it stays so, rather than easing because a forecast has run out of data.
  const auto before = book_.level({AlertKind::sensor, Quantity::oxygen, "probe:" + probe.sensor()});
  return oxygen_at_risk(book_) || blind_for >= blind_too_long ? Level::severe : std::max(before, Level::medium);
}

std::string ProbeWatch::describe(const ProbeTrack& probe, Trouble kind, Level level) const {
  const auto& texts = context_.texts;
  const auto since = probe.time() - (kind == Trouble::frozen ? probe.unchanged_for() : 0ms);
  const auto* key = kind == Trouble::failing  ? "alerts.probe.failing"
                    : kind == Trouble::frozen ? "alerts.probe.frozen"
                                              : "alerts.probe.silent";
  return texts(key, {{"pond", pond_.name},
                     {"quantity", texts.label(probe.quantity())},
                     {"sensor", printable(probe.sensor())},
                     {"time", context_.farm.zone.format(since)},
                     {"value", probe.value() ? Texts::amount(probe.quantity(), *probe.value()) : "-"},
                     {"reason", printable(probe.fault().value_or(""), 200)},
                     {"advice", texts(level == Level::light ? "alerts.probe.check" : "alerts.probe.blind")}});
}

ProbeWatch::Spread ProbeWatch::spread(Quantity quantity, Now now) const {
  Spread result;
  for (const auto& probe : water_.probes()) {
    if (probe.quantity() != quantity || probe.by_hand() || !water_.trusted(probe, now)) continue;
    if (result.low == nullptr || probe.value() < result.low->value()) result.low = &probe;
    if (result.high == nullptr || probe.value() >= result.high->value()) result.high = &probe;
  }
  return result;
}

void ProbeWatch::review_agreement(Quantity quantity, Now now, std::vector<Subject>& standing) {
  const Subject subject{AlertKind::sensor, quantity, "disagree"};
  const bool open = book_.find(subject) != nullptr;
  if (open ? streaks_[quantity] == -comparisons_to_decide : streaks_[quantity] < comparisons_to_decide) return;
  const auto [low, high] = spread(quantity, now);
  if (low == high) {
    streaks_[quantity] = 0;
    return;
  }
  standing.push_back(subject);
  if (open) return;
  const auto& texts = context_.texts;
  book_.set({subject, Level::light,
             texts("alerts.probe.disagree", {{"pond", pond_.name},
                                             {"quantity", texts.label(quantity)},
                                             {"low_sensor", printable(low->sensor())},
                                             {"low", Texts::amount(quantity, *low->value())},
                                             {"high_sensor", printable(high->sensor())},
                                             {"high", Texts::amount(quantity, *high->value())}})},
            now.wall);
}

}  // namespace pondwatch
