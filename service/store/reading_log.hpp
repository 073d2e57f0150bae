#pragma once

#include <deque>
#include <map>
#include <unordered_set>

#include "service/store/reading_row.hpp"
#include "service/store/sample.hpp"
#include "service/store/streams.hpp"

namespace pondwatch::store {

// Readings on their way into the database, each once.
//
// Most commits only append rows to `readings`. A checkpoint also writes what follows from them: samples, hours and
// sequence ranges. After a crash, the rows past the checkpoint (the tail) are folded in again.
class ReadingLog {
 public:
  static constexpr std::size_t capacity = 100000;  // Rows that may wait while the disk is full.

  // Folds the tail back in and returns its last ticket.
  std::int64_t recover(sqlite::Database& database, Now now);

  // Drops the quantities that are stored already. A known number or time with another time or value is no repeat.
  Novelty screen_repeats(sqlite::Database& database, LoggedReading& logged, Now now);
  // For the reading just screened. False if there is no room, and then it is not acknowledged either.
  bool add(sqlite::Database& database, const LoggedReading& logged, std::int64_t ticket, Now now);

  [[nodiscard]] std::size_t waiting() const { return rows_.size(); }
  // Whether a waiting row could not be found again as part of the tail, or belongs to a sample that has ended.
  [[nodiscard]] bool needs_checkpoint(Time tail_from, Time now) const;

  void write(sqlite::Database& database, bool checkpoint, Time now) const;
  void written(bool checkpoint, Now now);

  Streams& streams() { return streams_; }

 private:
  void fold(const LoggedReading& logged, Streams::Stream& stream);
  Novelty screen_numbered(sqlite::Database& database, const LoggedReading& logged, Now now);
  // Of the rows under the reading's own time. Returns whether anything is left of it.
  bool drop_stored_values(sqlite::Database& database, Reading& reading, std::int64_t stream) const;
  void remember_echo(std::int64_t echo, Millis steady);

  Streams streams_;
  std::deque<ReadingRow> rows_;
  std::multimap<std::pair<Time, std::int64_t>, const ReadingRow*> waiting_by_time_;  // With the stream.
  Time earliest_ = Time::max();                                                      // Of `rows_`.
  SampleMap samples_;
  SampleMap samples_if_absent_;

  std::int64_t screened_print_ = 0;
  std::unordered_set<std::int64_t> echoes_;
  std::deque<std::pair<Millis, std::int64_t>> echoes_by_age_;
};

}  // namespace pondwatch::store
