#include "tests/service/safety/checker/pond_view.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tests/service/safety/checker/limits.hpp"

namespace safety {

void PondView::take(const Report& report, Moment now) {
  const auto measured = now - report.age;
  if (!report.by_hand()) std::erase_if(blind_answers_, [](const BlindAnswer& answer) { return answer.for_silence; });
  const bool lifted = surely_in_maintenance(report.sensor, measured) && surely_in_maintenance(report.sensor, now);
  if (lifted && !report.by_hand() && report.clock_error == 0s) {
    if (const auto known = sensors_.find(report.sensor); known != sensors_.end()) known->second.note_lifted(report);
    return;
  }

  const auto [slope, offset] = corrections_[report.sensor];
  double value = std::max(std::round((report.number * slope + offset) * 1e9) / 1e9, 0.0);
  // A correction makes nothing quieter, and is no recovery.
  if (report.number < facts_.severe + limits::least_change) value = std::min(value, report.number);
  auto& sensor = sensors_[report.sensor];
  const auto times = {measured, measured + report.clock_error, now};
  const auto may_be_lifted = [&](Moment time) { return maintenance_at(report.sensor, time) != nullptr; };
  const bool excused = !report.by_hand() && std::ranges::any_of(times, may_be_lifted);
  if (!sensor.take(report, value, measured, excused, facts_)) return;
  if (excused) {
    at_risk_ = at_risk_ && value < facts_.low;  // It may count, and then it is the last that was known.
    return;
  }
  heard_.insert(report.sensor);

  // However late a person enters severe water, it is the last that anyone knows.
  const bool newest =
      std::ranges::all_of(sensors_, [&](const auto& other) { return other.second.measured() <= measured; });
  late_severe_entry_ = report.by_hand() && newest && sensor.says_severe();
}

void PondView::take(const Answer& answer, Moment now) {
  if (!answer.severe) return;  // It would end when the level rises, and only severe water needs one.
  if (answer.topic == Topic::water) {
    std::map<std::string, double> seen;
    for (const auto& [name, sensor] : sensors_) {
      const bool shown_severe = answer.shown.value_or(0) < facts_.severe;
      const double value = sensor.value() < facts_.severe ? sensor.value() : sensor.value_in_water();
      if (value < facts_.severe) seen[name] = std::max(value, shown_severe ? answer.shown.value_or(0) : 0);
    }
    water_answers_.emplace_back(answer, seen, now);
  } else if (answer.topic != Topic::other) {
    blind_answers_.push_back({answer.incident, now + answer.shelved_for.value_or(limits::blind_answer_lasts),
                              answer.topic == Topic::silent_farm});
    if (answer.topic == Topic::silent_farm) return;
    // A blind pond's alert tells of a severe value that seems old, and an answer to it has the same bounds.
    std::map<std::string, double> seen;
    for (const auto& [name, sensor] : sensors_) {
      if (sensor.says_severe() && sensor.misdated()) seen[name] = sensor.value();
    }
    if (!seen.empty()) water_answers_.emplace_back(answer, seen, now);
  }
}

void PondView::all_clear(const std::string& incident) {
  std::erase_if(water_answers_, [&](const WaterAnswer& answer) { return answer.incident() == incident; });
  std::erase_if(blind_answers_, [&](const BlindAnswer& answer) { return answer.incident == incident; });
}

void PondView::maintain(const std::string& sensor, Span span, Moment now) {
  std::erase_if(maintenance_, [&](const Maintenance& old) { return old.from < now - 96h; });
  for (auto& old : maintenance_) {
    if (sensor.empty() || old.sensor == sensor) old.until = std::min(old.until, now);
  }
  auto& begun = maintenance_.emplace_back(Maintenance{sensor, now, now + span});
  begun.leaves_blind = span > 0s && std::ranges::none_of(sensors_, [&](const auto& entry) {
                         const auto& [name, other] = entry;
                         return other.surely_heard() && maintenance_at(name, now) == nullptr &&
                                now < holds_until(other, other.believed());
                       });
}

void PondView::doubt_maintenance() {
  for (auto& one : maintenance_) {
    if (!std::exchange(one.in_doubt, true) && one.until > one.from) one.until += limits::clocks_agree;
  }
}

void PondView::prolong_answers(Span span) {
  for (auto& answer : blind_answers_) answer.until += span;
  for (auto& answer : water_answers_) answer.prolong(span);
}

void PondView::note_start(Span time_lost) {
  for (auto& [name, sensor] : sensors_) sensor.note_start(time_lost);
}

void PondView::declare_stocked(Moment now) {
  stocked_at_ = now;
  at_risk_ = false;
}

PondView::Verdict PondView::judge(Moment now, Span time_of_day, Span step) {
  midnight_ = now - time_of_day;
  const auto heard = std::exchange(heard_, {});
  for (const auto& name : heard) {
    for (auto& answer : water_answers_) answer.note(name, sensors_.at(name).value(), facts_);
  }
  Verdict verdict{.all_lie = true, .answered = true};
  bool at_risk = false;
  for (const auto& [name, sensor] : sensors_) {
    const bool last_word = sensor.by_hand() && std::exchange(late_severe_entry_, false);
    // A wrong clock may let a round hold for longer, but brings back no value whose round is over.
    const auto until = facts_.rounds.empty() ? holds_until(sensor, sensor.measured())
                                             : true_round_after(sensor.measured()) + limits::round_may_be_late;
    const bool fresh = now < until;
    if (!sensor.by_hand() && surely_in_maintenance(name, now)) continue;
    if (sensor.says_severe() && (fresh || last_word)) {
      verdict.severe = true;
      if (!covered(name, now)) {
        verdict.answered = false;
        verdict.fresh_alarm = verdict.fresh_alarm || heard.contains(name);
      }
    }
    if (now >= holds_until(sensor, sensor.believed())) continue;
    verdict.known = true;
    verdict.all_lie = verdict.all_lie && sensor.lies();
    at_risk = at_risk || (!sensor.lifted() && sensor.value() < facts_.low) || sensor.falling_to(facts_.severe);
  }
  if (verdict.known) at_risk_ = at_risk;
  if (verdict.severe) {
    for (auto& answer : water_answers_) answer.note_severe(step);
    return verdict;
  }
  verdict.answered = !verdict.known && blindness_answered(now);
  verdict.briefly_blind = !verdict.known && !at_risk_ && stocked_at_ && now <= blindness_allowed_until();
  return verdict;
}

// The last entry that names a probe is the one that counts for it.
const PondView::Maintenance* PondView::maintenance_at(const std::string& sensor, Moment time) const {
  const auto last = std::find_if(maintenance_.rbegin(), maintenance_.rend(), [&](const Maintenance& one) {
    return (one.sensor.empty() || one.sensor == sensor) && one.from <= time;
  });
  return last != maintenance_.rend() && time < last->until ? &*last : nullptr;
}

bool PondView::surely_in_maintenance(const std::string& sensor, Moment time) const {
  const auto* maintenance = maintenance_at(sensor, time);
  return maintenance != nullptr && !maintenance->in_doubt;
}

Moment PondView::holds_until(const SensorView& sensor, Moment measured) const {
  return facts_.rounds.empty() ? measured + sensor.holds_for() : round_after(measured) + limits::round_may_be_late;
}

// The first that this reading does not count for.
Moment PondView::round_after(Moment reading) const {
  return clock_wrong_at_ >= reading ? reading + limits::round_by_a_wrong_clock : true_round_after(reading);
}

Moment PondView::true_round_after(Moment reading) const {
  const auto day = midnight_ + std::chrono::floor<std::chrono::days>(reading - midnight_);
  for (auto midnight = day;; midnight += 24h) {
    for (const auto round : facts_.rounds) {
      if (reading < midnight + round - limits::round_may_be_early) return midnight + round;
    }
  }
}

bool PondView::covered(const std::string& sensor, Moment now) const {
  return std::ranges::any_of(water_answers_, [&](const WaterAnswer& answer) { return answer.covers(sensor, now); });
}

bool PondView::blindness_answered(Moment now) const {
  if (std::ranges::any_of(blind_answers_, [&](const BlindAnswer& answer) { return now < answer.until; })) return true;
  // A probe that is put back has its usual time to report.
  auto to_report = limits::probe_holds;
  for (const auto& [name, sensor] : sensors_) {
    if (!sensor.by_hand()) to_report = std::max(to_report, sensor.holds_for());
  }
  const auto longest = at_risk_ ? limits::water_answer_lasts : limits::blind_answer_lasts;
  return std::ranges::any_of(maintenance_, [&](const Maintenance& one) {
    return one.leaves_blind && now < std::min(one.until + to_report, one.from + longest);
  });
}

Moment PondView::blindness_allowed_until() const {
  auto last = stocked_at_.value();
  for (const auto& [name, sensor] : sensors_) last = std::max(last, sensor.believed());
  return (facts_.rounds.empty() ? last : round_after(last)) + limits::blind_at_low_risk;
}

}  // namespace safety
