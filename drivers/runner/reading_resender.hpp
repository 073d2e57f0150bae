#pragma once

#include <deque>
#include <set>

#include "drivers/runner/spool.hpp"

namespace pondwatch {

// Decides what to publish when. A new reading goes out at once; whatever stays unconfirmed is sent again in passes
// over the spool, a window at a time so that the backlog never stands between a current reading and the daemon.
// For one thread at a time.
class ReadingResender {
 public:
  // False while there is no connection.
  using Publish = std::function<bool(const std::string& pond, const Reading& reading)>;

  struct Options {
    std::string boot;  // New for every run.
    std::size_t sensors = 0;
    Millis resend_after = 30s;
  };

  // Half of what Mosquitto queues for a client by default, beyond which it drops messages silently.
  static constexpr std::size_t window = 500;
  // What a power cut can cost while the daemon is away.
  static constexpr Millis sync_period = 10s;

  ReadingResender(Spool& spool, Options options, Publish publish, Now now);

  // Gives the reading its time, boot and seq.
  void take(const std::string& pond, Reading reading, Now now);
  void confirm(const std::string& pond, const TelemetryAck& ack);
  // The broker or the daemon is back, and may have lost anything.
  void start_over(Now now);
  // Call it several times a second. True if it should be called again at once.
  bool tick(Now now);

 private:
  using NextSeqs = std::map<ReadingStream, std::int64_t>;

  struct Pass {
    NextSeqs too_recent;  // From these on, this run's readings may still be on their way.
    Spool::SegmentId segment = 0;
    std::deque<SpooledReading> queue;
    std::set<ReadingStream> unanswered;  // Left out, so that a pond the daemon does not know blocks no other.
  };
  struct Sent {
    ReadingStream stream;
    std::int64_t seq = 0;
    Millis at{};
  };

  void follow_clock(Now now);
  void report_disk(const Result<>& outcome);
  [[nodiscard]] bool wanted(const ReadingStream& stream, std::int64_t seq) const;
  [[nodiscard]] bool would_look_current(const SpooledReading& reading, Now now) const;
  bool advance_pass(Now now);
  void end_pass(Now now);

  Spool& spool_;
  Options options_;
  Publish publish_;
  Millis started_;
  Time clock_zero_;  // The wall time at which the steady clock read 0. It moves when the wall clock steps.
  Millis synced_;
  bool disk_ok_ = true;
  NextSeqs next_seqs_;
  std::map<ReadingStream, Reading> newest_;  // While unconfirmed.

  std::optional<Pass> pass_;
  std::deque<Sent> in_flight_;
  NextSeqs after_last_pass_;
  Millis next_pass_;
  int fruitless_passes_ = 0;
};

}  // namespace pondwatch
