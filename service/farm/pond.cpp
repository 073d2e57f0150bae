#include "service/farm/pond.hpp"

#include <algorithm>

namespace pondwatch {
namespace {

constexpr Millis backlog_settle_time = 3s;

// A person who takes the trouble to measure need not do it twice.
int easing_weight(std::string_view sensor) { return is_hand(sensor) ? WaterAlarm::readings_to_ease : 1; }

// A lab result counts as a hand reading, but only of what still holds by the time that a result comes back.
std::optional<LoggedReading> lab_reading(const StoredRecord& stored) {
  const auto* lab = std::get_if<record::Lab>(&stored.record.body);
  if (lab == nullptr || stored.verdict != Verdict::accepted) return std::nullopt;
  LoggedReading logged{.reading = {.sensor = std::string(hand_sensor), .values = lab->quantities()},
                       .time = stored.record.time.value_or(stored.received)};
  return any_known(logged.reading.values) ? std::optional(std::move(logged)) : std::nullopt;
}

}  // namespace

Pond::Pond(const PondSettings& settings, FarmContext& context, Now now)
    : settings_(settings),
      context_(context),
      water_(settings.species.bands),
      book_(settings.id, context),
      water_watch_(settings, context, water_, book_),
      probe_watch_(settings, context, water_, book_),
      records_({settings, context.farm, context.feeding}),
      meals_({settings, context.farm, context.feeding}, records_),
      sample_end_(sample_end(now.wall)),
      feeding_due_(now.wall) {}

void Pond::resume(const StoredHistory& history, Now now) {
  records_.restore(history, now.wall);
  meals_.resume(history, now.wall);
  water_watch_.resume();
  follow_records(now);
  for (const auto* stored : records_.effective()) {
    if (auto lab = lab_reading(*stored); lab && lab->time <= now.wall) water_.take(*lab, now);
  }
  // The run before may have died between storing a reading and raising its alarm, or the bands have been edited.
  backlog_settles_ = now.wall + backlog_settle_time;
}

void Pond::take(LoggedReading& logged, Now now) {
  close_sample(now);
  const auto& reading = logged.reading;
  const auto news = water_.take(logged, now);
  const bool live = now.wall - logged.time <= late_after;
  if (records_.dry() || !logged.counts()) return;
  if (!live) {
    if (any_known(news)) backlog_settles_ = now.wall + backlog_settle_time;
    for (const auto quantity : measured_quantities) {
      if (news[quantity]) heard_late_[quantity] = true;
    }
    return;
  }
  if (!reading.faults.empty() && !water_.knows(reading.sensor)) {
    probe_watch_.note_unreadable(fmt::format("{}: {}", reading.sensor, reading.faults.front().reason), now);
  }
  judge(news, easing_weight(reading.sensor), now);
}

// A backlog counts as one reading towards easing, or a logger that always uploads late could never end an alarm.
void Pond::judge_backlog(Now now) {
  backlog_settles_.reset();
  auto heard = std::exchange(heard_late_, {});
  for (const auto& probe : water_.probes()) {
    const auto quantity = probe.quantity();
    const bool old = probe.age(now.steady) > news_span(probe.sensor(), quantity);
    if (records_.dry() || old || water_.in_maintenance(probe, now)) continue;
    Values news;
    news[quantity] = probe.value();
    judge(news, std::exchange(heard[quantity], false) ? easing_weight(probe.sensor()) : 0, now);
  }
}

void Pond::judge(Values news, int weight, Now now) {
  if (news[Quantity::total_ammonia] || news[Quantity::ph] || news[Quantity::temperature]) {
    news[Quantity::ammonia] = water_.current(now)[Quantity::ammonia];
  }
  water_watch_.judge(news, weight, now);
  for (const auto quantity : measured_quantities) {
    if (news[quantity]) probe_watch_.compare(quantity, now);
  }
  probe_watch_.review(now);
  if (meals_.meal_open()) feeding_due_ = now.wall;
}

void Pond::take_unreadable(std::string reason, Now now) {
  close_sample(now);
  if (records_.dry()) return;
  probe_watch_.note_unreadable(std::move(reason), now);
  probe_watch_.review(now);
}

Receipt Pond::take(Record record, Now now, const PondRecords::LoadHistory& load) {
  close_sample(now);
  const auto* calibration = std::get_if<record::Calibration>(&record.body);
  if (calibration != nullptr && !record.confirmed && !ProbeCare::plausible(*calibration)) {
    return {record.id, Verdict::refused, context_.texts("alerts.calibration_implausible")};
  }
  const auto labs_before = record.corrects ? lab_results() : std::vector<TimedValues>();
  auto [stored, message] = records_.take(std::move(record), now.wall, load);
  Receipt receipt{stored.record.id, stored.verdict, std::move(message)};
  if (stored.verdict == Verdict::refused) return receipt;
  meals_.records_changed(now.wall);
  if (!labs_before.empty()) follow_lab_correction(labs_before, now);
  if (auto lab = lab_reading(stored)) take(*lab, now);
  follow_records(now);
  if (const auto* lab = std::get_if<record::Lab>(&stored.record.body); lab != nullptr && context_.models.bloom) {
    auto [condition, note] = context_.models.bloom->assess(settings_.name, *lab, context_.texts);
    if (condition) book_.set(*condition, now.wall, true);
    receipt.message = std::move(note);
  }
  context_.effects.records.push_back(std::move(stored));
  return receipt;
}

void Pond::take(const FeedResult& result, Now now) {
  close_sample(now);
  if (auto meal = meals_.take(result)) context_.effects.results.push_back(std::move(*meal));
  report_feeding(now);
}

void Pond::committed(const Meal& meal, Now now) {
  meals_.committed(meal, now);
  report_feeding(now);
}

// Those in force, oldest first.
std::vector<TimedValues> Pond::lab_results() const {
  std::vector<TimedValues> results;
  for (const auto* stored : records_.effective()) {
    if (const auto lab = lab_reading(*stored)) results.push_back({lab->time, lab->reading.values});
  }
  return results;
}

// The results before a withdrawn one count again. An alarm that rested on it alone ends, as nothing could ease it.
void Pond::follow_lab_correction(const std::vector<TimedValues>& before, Now now) {
  const auto results = lab_results();
  if (results == before) return;
  const auto values_before = water_.current(now);
  for (const auto& result : before) water_.withdraw(result);
  for (const auto& [time, values] : results) {
    LoggedReading logged{.reading = {.sensor = std::string(hand_sensor), .values = values}, .time = time};
    take(logged, now);
  }
  const auto values = water_.current(now);
  for (const auto quantity : all_quantities) {
    if (!values_before[quantity] || values[quantity] || water_.usually_reported(quantity)) continue;
    book_.set({{AlertKind::water, quantity}}, now.wall);
    water_watch_.resume();
  }
}

void Pond::follow_records(Now now) {
  water_.care().set(records_.effective(), now.wall);
  if (records_.dry()) {
    for (const auto kind : {AlertKind::water, AlertKind::forecast, AlertKind::sensor}) {
      book_.clear_others(kind, {}, now.wall);
    }
    water_watch_.resume();
  }
  report_feeding(now);
  feeding_due_ = now.wall;
  last_.next_meal = meals_.next_meal(now.wall, context_.models.feed.get());
}

void Pond::report_feeding(Now now) {
  for (const auto& condition : meals_.conditions(now.wall)) book_.set(condition, now.wall, true);
  // A meal that could not be stored stays due; trying once a second is enough.
  const auto next = meals_.next_deadline();
  feeding_due_ = next > now.wall ? next : now.wall + 1s;
}

void Pond::wake(Now now, std::optional<std::string_view> feeding_waits) {
  close_sample(now);
  if (backlog_settles_ && *backlog_settles_ <= now.wall) judge_backlog(now);
  if (feeding_due_ > now.wall) return;
  if (!feeding_waits) records_.trim_if_due(now);
  if (auto meal = meals_.due(now, water_.for_meal(now), context_.models.feed.get(), feeding_waits)) {
    context_.effects.orders.push_back(std::move(*meal));
  }
  report_feeding(now);
  if (feeding_waits && meals_.meal_open()) feeding_due_ = std::min(feeding_due_, now.wall + 1s);
}

Time Pond::deadline() const { return std::min(feeding_due_, backlog_settles_.value_or(Time::max())); }

void Pond::clock_stepped(Now now) {
  // The ring is indexed by wall time, so after a step back it would pass the future off as the past.
  if (now.wall < sample_end_ - 2 * sample_period) water_.history() = {};
  sample_end_ = sample_end(now.wall);
  feeding_due_ = now.wall;
  if (backlog_settles_) backlog_settles_ = now.wall;
}

void Pond::close_sample(Now now) {
  if (now.wall < sample_end_) return;
  State state{.time = std::exchange(sample_end_, sample_end(now.wall))};
  const auto values = water_.close_sample(state.time, now);
  if (!records_.dry()) {
    water_watch_.judge({}, 0, now);
    Prediction prediction;
    if (const auto& model = context_.models.water; model && any_known(values)) {
      prediction = model->predict(
          {water_.history(), state.time, context_.farm.zone.time_of_day(state.time), settings_.species.bands, values});
    }
    water_watch_.warn(prediction, values, now);
    probe_watch_.review(now);
    state.forecast = std::move(prediction.forecast);
    state.outlook = prediction.outlook;
  }
  book_.end_expired_shelving(now.wall);
  state.next_meal = meals_.next_meal(state.time, context_.models.feed.get());
  fill_measured(state, values);

  // A pond that nothing is known about is announced once, not every two minutes.
  last_.time = state.time;
  const bool worth_publishing = announce_ || any_known(values) || state != last_;
  if (!worth_publishing) return;
  announce_ = false;
  last_ = state;
  context_.effects.states.push_back({&settings_, std::move(state)});
}

void Pond::fill_measured(State& state, const Values& values) const {
  state.values = values;
  state.alerts = book_.open();
  state.dry = records_.dry();
  state.measured_at = {};
  for (const auto& probe : water_.probes()) {
    auto& newest = state.measured_at[probe.quantity()];
    if (probe.value()) newest = std::max(newest, {probe.time()});
  }
  state.level = Level::unknown;
  bool one_missing = false;
  for (const auto quantity : all_quantities) {
    const auto& band = settings_.species.bands[quantity];
    auto& level = state.levels[quantity];
    const bool expected = water_.usually_reported(quantity);
    if (values[quantity]) {
      level = state.dry ? Level::none : band.level(*values[quantity]);
      if (band.watched()) state.level = std::max(state.level, *level);
    } else {
      level = expected ? std::optional(Level::unknown) : std::nullopt;
      one_missing = one_missing || (expected && !state.dry);
    }
  }
  if (one_missing && state.level == Level::none) state.level = Level::unknown;
}

State Pond::state(Now now) const {
  auto state = last_;
  fill_measured(state, water_.current(now));
  if (state.time == Time{}) state.time = now.wall;
  if (state.dry) {
    state.forecast.reset();
    state.outlook.reset();
  }
  return state;
}

}  // namespace pondwatch
