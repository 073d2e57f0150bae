#include "service/store/reading_log.hpp"

#include "proto/codec/messages.hpp"

namespace pondwatch::store {
namespace {

// Long enough for a redelivery after a restart. A device whose clock restarts at 1970 on every wake will honestly
// send the same time and values again another day.
constexpr Millis echo_lifetime = 10min;

}  // namespace

std::int64_t ReadingLog::recover(sqlite::Database& database, Now now) {
  std::int64_t last_ticket = 0;
  visit_tail(database, [&](const LoggedReading& logged, std::int64_t ticket) {
    fold(logged, streams_.find(database, logged, now.steady));
    last_ticket = std::max(last_ticket, ticket);
  });
  auto recent = database.query("SELECT echo FROM readings WHERE time BETWEEN ? AND ? AND echo IS NOT NULL",
                               now.wall - echo_lifetime, now.wall);
  while (recent.next()) remember_echo(recent.integer(0), now.steady);
  return last_ticket;
}

Novelty ReadingLog::screen_repeats(sqlite::Database& database, LoggedReading& logged, Now now) {
  auto& reading = logged.reading;
  screened_echo_.reset();
  if (reading.sequenced()) {
    auto& stream = streams_.find(database, logged, now.steady);
    return streams_.has(database, stream, *reading.seq) ? Novelty::repeat : Novelty::fresh;
  }
  if (!reading.time || !any_known(reading.values)) return Novelty::fresh;
  if (*reading.time != logged.time) {
    while (!echoes_by_age_.empty() && now.steady - echoes_by_age_.front().first > echo_lifetime) {
      echoes_.erase(echoes_by_age_.front().second);
      echoes_by_age_.pop_front();
    }
    screened_echo_ = static_cast<std::int64_t>(std::hash<std::string>{}(logged.pond + encode(reading)));
    return echoes_.contains(*screened_echo_) ? Novelty::echo : Novelty::fresh;
  }
  const auto held = stored_at(database, logged.time, streams_.find(database, logged, now.steady).id);
  for (std::size_t i = 0; i < held.size(); ++i) {
    if (held[i]) reading.values[measured_quantities[i]].reset();
  }
  return any_known(reading.values) ? Novelty::fresh : Novelty::repeat;
}

bool ReadingLog::add(sqlite::Database& database, const LoggedReading& logged, std::int64_t ticket, Now now) {
  const bool has_values = any_known(logged.reading.values);
  if (!has_values && !logged.reading.sequenced()) return true;
  if (rows_.size() >= capacity) return false;
  auto& stream = streams_.find(database, logged, now.steady);
  fold(logged, stream);
  if (!has_values) return true;

  const auto& row = rows_.emplace_back(logged, stream.id, ticket, screened_echo_);
  earliest_ = std::min(earliest_, row.time);
  if (row.echo) remember_echo(*row.echo, now.steady);
  if (!row.seq) {
    auto& held = waiting_by_time_[{row.time, row.stream}];
    for (std::size_t i = 0; i < held.size(); ++i) held[i] = held[i] || row.ticks[i];
  }
  return true;
}

bool ReadingLog::needs_checkpoint(Time tail_from, Time now) const {
  return streams_.any_new() || !samples_if_absent_.empty() || earliest_ < tail_from ||
         (!samples_.empty() && samples_.begin()->second.time <= now);
}

void ReadingLog::write(sqlite::Database& database, bool checkpoint, Time now) const {
  for (const auto& row : rows_) row.insert(database);
  if (!checkpoint) return;
  streams_.write(database, now);
  write_samples(database, samples_, false);
  write_samples(database, samples_if_absent_, true);
}

void ReadingLog::written(bool checkpoint, Now now) {
  rows_.clear();
  waiting_by_time_.clear();
  earliest_ = Time::max();
  if (!checkpoint) return;
  streams_.written(now.steady);
  samples_.clear();
  samples_if_absent_.clear();
}

void ReadingLog::fold(const LoggedReading& logged, Streams::Stream& stream) {
  if (logged.reading.sequenced()) streams_.add(stream, *logged.reading.seq);
  if (!logged.counts() || !any_known(logged.reading.values)) return;
  add_to(logged.clock_behind ? samples_if_absent_ : samples_, logged.time, logged.pond, logged.reading.values);
}

ReadingLog::Held ReadingLog::stored_at(sqlite::Database& database, Time time, std::int64_t stream) const {
  const auto waiting = waiting_by_time_.find({time, stream});
  auto held = waiting == waiting_by_time_.end() ? Held{} : waiting->second;
  static const auto sql =
      fmt::format("SELECT {} FROM readings WHERE time = ? AND stream = ?", for_each_quantity(", {}").substr(2));
  auto row = database.query(sql, time, stream);
  while (row.next()) {
    for (std::size_t i = 0; i < held.size(); ++i) held[i] = held[i] || !row.is_null(static_cast<int>(i));
  }
  return held;
}

void ReadingLog::remember_echo(std::int64_t echo, Millis steady) {
  if (echoes_.insert(echo).second) echoes_by_age_.emplace_back(steady, echo);
}

}  // namespace pondwatch::store
