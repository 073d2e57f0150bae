#include "service/store/retention.hpp"

namespace pondwatch::store {
namespace {

constexpr int prune_batch = 2000;
constexpr auto end_of_time = Time::max();
// Clocks that lost their power start in 1970, 1980 or 2000.
constexpr Time clock_was_set = std::chrono::sys_days{std::chrono::year{2005} / 1 / 1};
// A driver may resend a reading whose acknowledgement it missed long after the raw reading is gone.
constexpr Millis seq_memory = 90 * 24h;
// Of one stream. A device that skips every other number makes a range with each reading.
constexpr int most_ranges = 10'000;

bool drop_samples(sqlite::Database& database, std::string_view table, Time before) {
  return database.run(fmt::format("DELETE FROM {0} WHERE (time, pond) IN "
                                  "(SELECT time, pond FROM {0} WHERE time < ? ORDER BY time LIMIT ?)",
                                  table),
                      before, prune_batch) > 0;
}

}  // namespace

Retention read_retention(const Section& root) {
  const auto section = root.table("storage");
  Retention retention;
  if (const auto days = section.integer("raw_days", 1, 36500)) retention.readings = *days * 24h;
  if (const auto days = section.integer("sample_days", 3, 36500)) retention.samples = *days * 24h;
  if (const auto size = section.integer("max_size_mb", 1, 1'000'000)) retention.max_bytes = *size * 1'000'000LL;
  return retention;
}

Pruned Pruner::step(sqlite::Database& database, const Retention& retention, Time now) {
  // Once the clock is set, what was stored before that has an unknown age, and may be minutes old.
  const auto dated_from = now < clock_was_set ? Time::min() : clock_was_set;
  if (!fair_share_ && (drop_old_readings(database, dated_from, now - retention.readings) ||
                       (retention.samples && drop_samples(database, "samples", now - *retention.samples)) ||
                       drop_old_ranges(database, dated_from, now - retention.readings - seq_memory))) {
    return Pruned::more_to_do;
  }
  const auto pruned = make_room(database, retention.max_bytes);
  if (pruned == Pruned::nothing || pruned == Pruned::no_room) *this = {};
  return pruned;
}

void Pruner::spare(std::int64_t stream) {
  if (fair_share_) fair_share_->spare(stream);
}

// A backlog or an import counts from when it arrived, so many old rows may have to be passed over.
bool Pruner::drop_old_readings(sqlite::Database& database, Time from, Time before) {
  constexpr int most_passed_over = 10 * prune_batch;
  from = looked_until_.value_or(from);
  if (from >= before) return false;
  const auto further = database.integer("SELECT time FROM readings WHERE time > ? ORDER BY time LIMIT 1 OFFSET ?", from,
                                        most_passed_over);
  const auto until = further ? std::min(before, from_epoch_ms(*further)) : before;
  const auto dropped = database.run(
      "DELETE FROM readings WHERE (time, stream, ticket) IN (SELECT time, stream, ticket FROM readings "
      "WHERE time >= ? AND time < ? AND time + delay < ? ORDER BY time LIMIT ?)",
      from, until, before, prune_batch);
  if (dropped < prune_batch) looked_until_ = until == before ? end_of_time : until;
  return dropped > 0 || until < before;
}

// Goes through them from the newest down.
bool Pruner::drop_old_ranges(sqlite::Database& database, Time from, Time before) {
  if (ranges_.done) return false;
  std::vector<std::pair<std::int64_t, std::int64_t>> old;
  int seen = 0;
  for (auto row = database.query("SELECT stream, first, heard FROM seq_ranges WHERE (stream, first) < (?, ?) "
                                 "ORDER BY stream DESC, first DESC LIMIT ?",
                                 ranges_.stream, ranges_.first, prune_batch);
       row.next(); ++seen) {
    const auto of_stream = row.integer(0) == ranges_.stream ? ranges_.of_stream + 1 : 1;
    ranges_ = {row.integer(0), row.integer(1), of_stream};
    if (of_stream > most_ranges || (row.time(2) >= from && row.time(2) < before)) {
      old.emplace_back(ranges_.stream, ranges_.first);
    }
  }
  sqlite::Transaction transaction(database);
  for (const auto& [stream, first] : old) {
    database.run("DELETE FROM seq_ranges WHERE stream = ? AND first = ?", stream, first);
    database.run("DELETE FROM streams WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM seq_ranges WHERE stream = ?1)",
                 stream);
  }
  transaction.commit();
  ranges_.done = seen < prune_batch;
  return !ranges_.done;
}

Pruned Pruner::make_room(sqlite::Database& database, std::int64_t max_bytes) {
  constexpr std::int64_t least_freed_bytes = 32'000;
  if (fair_share_) {
    if (fair_share_->step(database)) return Pruned::more_to_do;
    const auto round = *std::exchange(fair_share_, std::nullopt);
    sharing_is_in_vain_ = !round.dropped_anything();
    if (round.dropped_samples()) return Pruned::samples_for_room;
  }
  const auto books = database.integer("SELECT CAST(value AS INTEGER) FROM notes WHERE key = ?", book_bytes_note);
  const auto excess = used_bytes(database) - std::max<std::int64_t>(books.value_or(0), 0) - max_bytes;
  if (excess <= 0) return Pruned::nothing;
  if (!sharing_is_in_vain_) {
    fair_share_.emplace(std::max(excess, least_freed_bytes));
    return Pruned::more_to_do;
  }
  if (drop_samples(database, "samples", end_of_time) || drop_samples(database, "hours", end_of_time)) {
    return Pruned::samples_for_room;
  }
  return Pruned::no_room;
}

}  // namespace pondwatch::store
