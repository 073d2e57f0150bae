#include "service/farm/farm.hpp"

#include <algorithm>

namespace pondwatch {
namespace {

constexpr std::size_t ponds_per_slice = 100;

Subject outage_subject() { return {AlertKind::sensor, std::nullopt, "outage"}; }

}  // namespace

Farm::Farm(const FarmSettings& settings, const FeedingSettings& feeding, Models models, const Start& start)
    : context_{settings, feeding, Texts::in(settings.language), start.run_mark, std::move(models), {start.now.steady}},
      clock_(start.built, start.recorded, start.now),
      book_(std::string(whole_farm), context_),
      slots_(settings.ponds().size()),
      sample_end_(sample_end(start.now.wall)) {
  for (const auto& pond : settings.ponds()) ponds_.emplace_back(pond, context_, start.now);
}

void Farm::restore(Alert alert, Now now) {
  if (const auto* settings = context_.farm.find(alert.pond)) {
    pond(*settings).book().restore(std::move(alert));
  } else if (alert.pond == whole_farm) {
    book_.restore(std::move(alert));
  } else {  // The pond has been taken out of the config.
    AlertBook orphaned(alert.pond, context_);
    orphaned.restore(alert);
    orphaned.set({alert.subject}, now.wall);
  }
}

void Farm::resume(const PondSettings& settings, const StoredHistory& history, Now now) {
  auto& resumed = pond(settings);
  resumed.resume(history, now);
  auto& last_value = context_.hearing.last_value;
  for (const auto& probe : resumed.water().probes()) {
    if (probe.value() && !probe.by_hand()) last_value = std::max(last_value, {now.steady - probe.age(now.steady)});
  }
  touch(index_of(settings));
}

void Farm::take(const PondSettings& settings, LoggedReading& logged, Now now) {
  follow_clock(now);
  logged.clock_behind = clock_.recorded() - now.wall > sample_period;
  // Before the pond looks at its other probes, which get time to come back too.
  const bool from_probe = any_known(logged.reading.values) && !is_hand(logged.reading.sensor);
  if (from_probe && now.wall - logged.time <= news_limit) {
    context_.hearing.last_value = now.steady;
    end_outage(now);
  }
  pond(settings).take(logged, now);
  touch(index_of(settings));
}

void Farm::take_unreadable(const PondSettings& settings, std::string reason, Now now) {
  follow_clock(now);
  pond(settings).take_unreadable(std::move(reason), now);
  touch(index_of(settings));
}

Receipt Farm::take(const PondSettings* settings, Record record, Now now, const PondRecords::LoadHistory& load) {
  follow_clock(now);
  if (std::holds_alternative<record::ClockIsRight>(record.body)) {
    clock_.accept(now.wall);
    follow_clock(now);
    record.time = now.wall;
    Receipt receipt{record.id};
    context_.effects.records.push_back(
        {settings ? settings->id : std::string(whole_farm), std::move(record), now.wall});
    return receipt;
  }
  if (settings == nullptr) return {record.id, Verdict::refused, context_.texts("alerts.needs_pond")};
  auto receipt = pond(*settings).take(std::move(record), now, load);
  touch(index_of(*settings));
  return receipt;
}

void Farm::take(const PondSettings& settings, const FeedResult& result, Now now) {
  follow_clock(now);
  pond(settings).take(result, now);
  touch(index_of(settings));
}

bool Farm::acknowledge(const AlertAck& ack, Now now) {
  if (book_.acknowledge(ack, now.wall)) return true;
  for (std::size_t index = 0; index < ponds_.size(); ++index) {
    if (!ponds_[index].book().acknowledge(ack, now.wall)) continue;
    touch(index);
    return true;
  }
  return false;
}

void Farm::acknowledge_ended(Alert alert, std::string by, Now now) {
  if (alert.acknowledged_by) return;
  alert.acknowledged_by = std::move(by);
  alert.event = AlertEvent::acknowledged;
  alert.time = now.wall;
  context_.effects.alerts.push_back(std::move(alert));
}

void Farm::report(const PondSettings* settings, const Condition& condition, Now now) {
  if (settings == nullptr) return book_.set(condition, now.wall);
  pond(*settings).book().set(condition, now.wall, true);
  touch(index_of(*settings));
}

void Farm::tick(Now now, std::optional<std::string_view> feeding_waits) {
  follow_clock(now);
  if (now.wall >= sample_end_) close_samples(now);
  if (clock_.behind(now.wall) > 0ms) feeding_waits = "clock";
  std::vector<std::size_t> due;
  for (const auto& [deadline, index] : deadlines_) {
    if (deadline > now.wall || due.size() == ponds_per_slice) break;
    due.push_back(index);
  }
  for (const auto index : due) {
    ponds_[index].wake(now, feeding_waits);
    touch(index);
  }
}

Time Farm::deadline() const {
  return deadlines_.empty() ? sample_end_ : std::min(sample_end_, deadlines_.begin()->first);
}

void Farm::committed(const Meal& meal, Now now) {
  const auto& settings = *context_.farm.find(meal.pond);
  pond(settings).committed(meal, now);
  touch(index_of(settings));
}

std::vector<const Pond*> Farm::take_touched() {
  for (const auto* touched : touched_) slots_[index_of(touched->settings())].touched = false;
  return std::exchange(touched_, {});
}

std::vector<ProbeMemory> Farm::take_probe_changes() {
  std::vector<ProbeMemory> changes;
  for (const auto index : std::exchange(heard_, {})) {
    slots_[index].heard = false;
    ponds_[index].water().take_changes(ponds_[index].settings().id, changes);
  }
  return changes;
}

std::vector<Alert> Farm::open_alerts() const {
  auto alerts = book_.open();
  for (const auto& pond : ponds_) alerts.insert(alerts.end(), pond.book().open().begin(), pond.book().open().end());
  return alerts;
}

void Farm::announce_again() {
  for (auto& pond : ponds_) pond.announce_again();
}

std::size_t Farm::index_of(const PondSettings& settings) const {
  return static_cast<std::size_t>(&settings - context_.farm.ponds().data());
}

void Farm::follow_clock(Now now) {
  if (clock_.observe(now)) {
    sample_end_ = sample_end(now.wall);
    sweep_ = 0;
    for (std::size_t index = 0; index < ponds_.size(); ++index) {
      ponds_[index].clock_stepped(now);
      touch(index);
    }
  }
  // Small corrections by a time server delay a meal by moments and are not worth an alert.
  const auto behind = clock_.behind(now.wall);
  const Subject subject{AlertKind::system, std::nullopt, "clock"};
  if (behind == 0ms) {
    book_.set({subject}, now.wall);
  } else if (behind > sample_period && book_.find(subject) == nullptr) {
    const auto& zone = context_.farm.zone;
    book_.set({subject, Level::medium,
               context_.texts("alerts.clock_behind",
                              {{"now", zone.format(now.wall)}, {"seen", zone.format(now.wall + behind)}})},
              now.wall);
  }
}

void Farm::touch(std::size_t index) {
  auto& slot = slots_[index];
  if (!slot.touched) touched_.push_back(&ponds_[index]);
  if (!slot.heard) heard_.push_back(index);
  slot.touched = slot.heard = true;
  const auto deadline = ponds_[index].deadline();
  if (deadline == slot.deadline) return;
  deadlines_.erase({slot.deadline, index});
  slot.deadline = deadline;
  deadlines_.emplace(deadline, index);
}

void Farm::close_samples(Now now) {
  if (sweep_ == 0) {
    const auto has_probes = [](const Pond& pond) {
      return !pond.records().dry() && !std::ranges::all_of(pond.water().probes(), &ProbeTrack::by_hand);
    };
    context_.hearing.several_ponds = std::ranges::count_if(ponds_, has_probes) > 1;
  }
  for (const auto end = std::min(sweep_ + ponds_per_slice, ponds_.size()); sweep_ < end; ++sweep_) {
    ponds_[sweep_].close_sample(now);
    touch(sweep_);
  }
  if (sweep_ < ponds_.size()) return;
  sweep_ = 0;
  sample_end_ = sample_end(now.wall);
  review_outage(now);
  book_.end_expired_shelving(now.wall);
}

void Farm::review_outage(Now now) {
  auto& hearing = context_.hearing;
  if (!hearing.several_ponds) return end_outage(now);
  if (!std::exchange(hearing.silence_is_farm_wide, false)) return;
  const auto silent_for = now.steady - hearing.last_value.value_or(hearing.listening_since);
  const bool at_risk = std::ranges::any_of(ponds_, [](const Pond& pond) { return oxygen_at_risk(pond.book()); });
  const auto level = at_risk || silent_for >= blind_too_long ? Level::severe : Level::medium;
  if (level <= book_.level(outage_subject())) return;
  book_.set({outage_subject(), level,
             context_.texts("alerts.outage", {{"time", context_.farm.zone.format(now.wall - silent_for)}})},
            now.wall);
}

void Farm::end_outage(Now now) {
  context_.hearing.silence_is_farm_wide = false;
  if (book_.find(outage_subject()) == nullptr) return;
  context_.hearing.listening_since = now.steady;
  book_.set({outage_subject(), Level::none, context_.texts("alerts.outage_over")}, now.wall);
}

}  // namespace pondwatch
