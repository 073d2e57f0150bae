#include "drivers/runner/reading_resender.hpp"

#include <algorithm>

#include "proto/system/log.hpp"

namespace pondwatch {
namespace {

constexpr Millis smallest_clock_step = 2s;
// How long the backlog of an earlier run waits for every probe's first reading.
constexpr Millis first_readings_wait = 5s;
// The daemon treats a reading as history once it is 2 minutes old.
constexpr Millis safely_past = 3min;
constexpr int most_resend_doublings = 3;

bool ack_covers(const TelemetryAck& ack, std::int64_t seq) {
  return std::ranges::any_of(ack.stored, [&](SeqRange range) { return range.first <= seq && seq <= range.last; });
}

}  // namespace

ReadingResender::ReadingResender(Spool& spool, Options options, Publish publish, Now now)
    : spool_(spool),
      options_(std::move(options)),
      publish_(std::move(publish)),
      started_(now.steady),
      clock_zero_(now.wall - now.steady),
      synced_(now.steady),
      next_pass_(now.steady + options_.resend_after) {}

void ReadingResender::take(const std::string& pond, Reading reading, Now now) {
  follow_clock(now);
  const ReadingStream stream{pond, reading.sensor, options_.boot};
  reading.time = now.wall;
  reading.boot = options_.boot;
  reading.seq = next_seqs_[stream]++;
  // A full disk must not stop the alarms.
  report_disk(spool_.add(SpooledReading::from(pond, reading)));
  publish_(pond, reading);
  newest_[stream] = std::move(reading);
}

void ReadingResender::confirm(const std::string& pond, const TelemetryAck& ack) {
  const ReadingStream stream{pond, ack.sensor, ack.boot};
  spool_.confirm(stream, ack.stored);
  if (std::erase_if(in_flight_, [&](const Sent& sent) { return sent.stream == stream && ack_covers(ack, sent.seq); })) {
    fruitless_passes_ = 0;
  }
  const auto newest = newest_.find(stream);
  if (newest != newest_.end() && ack_covers(ack, *newest->second.seq)) newest_.erase(newest);
}

void ReadingResender::start_over(Now now) {
  follow_clock(now);
  pass_ = Pass{.too_recent = next_seqs_};
  in_flight_.clear();
  fruitless_passes_ = 0;
  for (const auto& [stream, reading] : newest_) {
    if (publish_(stream.pond, reading)) pass_->too_recent[stream] = *reading.seq;
  }
}

bool ReadingResender::tick(Now now) {
  follow_clock(now);
  if (now.steady - synced_ >= sync_period) {
    synced_ = now.steady;
    if (const auto synced = spool_.sync(); !synced) report_disk(synced);
  }
  if (next_seqs_.size() < options_.sensors && now.steady - started_ < first_readings_wait) return false;
  if (!pass_ && now.steady >= next_pass_) {
    pass_ = Pass{.too_recent = after_last_pass_};
    in_flight_.clear();
  }
  return pass_ && advance_pass(now);
}

// A box without a clock battery starts at the wrong time. When that is put right, so are the readings that wait.
void ReadingResender::follow_clock(Now now) {
  const auto zero = now.wall - now.steady;
  const auto step = zero - std::exchange(clock_zero_, zero);
  if (std::chrono::abs(step) < smallest_clock_step) return;
  log::info("The clock stepped by {:.0f} s; the times of waiting readings move with it.", to_seconds(step));
  spool_.step_clock(step);
  for (auto& [stream, reading] : newest_) *reading.time += step;
  if (pass_) pass_ = Pass{.too_recent = pass_->too_recent};
}

void ReadingResender::report_disk(const Result<>& outcome) {
  if (std::exchange(disk_ok_, outcome.has_value()) == outcome.has_value()) return;
  if (outcome) {
    log::info("The spool can be written again.");
  } else {
    log::error("{}. Readings are still published, but an outage would lose them.", outcome.error().message);
  }
}

bool ReadingResender::wanted(const ReadingStream& stream, std::int64_t seq) const {
  if (pass_->unanswered.contains(stream)) return false;
  if (stream.boot != options_.boot) return true;
  const auto limit = pass_->too_recent.find(stream);
  return limit != pass_->too_recent.end() && seq < limit->second;
}

// An earlier run's reading that is dated after this run began shows that the clock has gone back. The daemon would
// take it for the water as it is now, so it waits until the clock has passed it.
bool ReadingResender::would_look_current(const SpooledReading& reading, Now now) const {
  return reading.stream.boot != options_.boot && reading.time > clock_zero_ + started_ + smallest_clock_step &&
         reading.time > now.wall - safely_past;
}

bool ReadingResender::advance_pass(Now now) {
  auto& pass = *pass_;
  for (; !in_flight_.empty() && now.steady - in_flight_.front().at >= options_.resend_after; in_flight_.pop_front()) {
    pass.unanswered.insert(in_flight_.front().stream);
  }
  for (; !pass.queue.empty(); pass.queue.pop_front()) {
    if (in_flight_.size() >= window) return false;
    const auto& next = pass.queue.front();
    if (!wanted(next.stream, next.seq) || !spool_.holds(pass.segment, next) || would_look_current(next, now)) continue;
    const auto reading = next.reading();
    if (!reading) continue;
    if (!publish_(next.stream.pond, *reading)) return false;
    in_flight_.push_back({next.stream, next.seq, now.steady});
  }
  auto batch = spool_.next_batch(pass.segment, [&](const auto& stream, auto seq) { return wanted(stream, seq); });
  if (!batch) {
    end_pass(now);
    return false;
  }
  pass.segment = batch->segment;
  pass.queue.assign(std::make_move_iterator(batch->readings.begin()), std::make_move_iterator(batch->readings.end()));
  return true;
}

// Passes grow rarer while nothing answers them, or copies would pile up in the broker for an absent daemon.
void ReadingResender::end_pass(Now now) {
  const bool found_work = pass_->segment != 0;
  next_pass_ = now.steady + options_.resend_after * (1 << fruitless_passes_);
  fruitless_passes_ = found_work ? std::min(fruitless_passes_ + 1, most_resend_doublings) : 0;
  after_last_pass_ = next_seqs_;
  pass_.reset();
}

}  // namespace pondwatch
