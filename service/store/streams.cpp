#include "service/store/streams.hpp"

#include <algorithm>

namespace pondwatch::store {
namespace {

constexpr std::size_t ranges_kept = 64;
constexpr std::size_t ranges_per_ack = 1000;  // At most 42 kB, under the limit of a payload.
constexpr Millis stream_idle_limit = 10min;
// Between two sweeps, so that a device with a new boot in every message does not fill the memory.
constexpr std::size_t most_new_streams = 20000;

// Forgets the lowest ranges beyond `ranges_kept`, of those that can be looked up again.
void forget_old_ranges(Streams::Stream& stream) {
  if (stream.seqs.range_count() <= ranges_kept) return;
  for (const auto range : stream.seqs.ranges()) {
    if (stream.seqs.range_count() > ranges_kept && !stream.unsaved_seqs.overlaps(range)) stream.seqs.erase(range);
  }
}

}  // namespace

Streams::Stream& Streams::find(sqlite::Database& database, const LoggedReading& logged, Millis steady) {
  const auto& reading = logged.reading;
  const auto boot = reading.sequenced() ? std::string_view(*reading.boot) : "";
  auto key = fmt::format("{}/{}/{}{}", logged.pond, reading.sensor.size(), reading.sensor, boot);
  auto found = streams_.find(key);
  if (found == streams_.end()) {
    Stream stream{.pond = logged.pond, .sensor = reading.sensor, .boot = std::string(boot)};
    if (const auto id = database.integer("SELECT id FROM streams WHERE pond = ? AND sensor = ? AND boot = ?",
                                         stream.pond, stream.sensor, boot)) {
      stream.id = *id;
      stream.saved = true;
      auto latest = database.query("SELECT first, last FROM seq_ranges WHERE stream = ? ORDER BY first DESC LIMIT ?",
                                   *id, ranges_kept);
      while (latest.next()) {
        stream.seqs.insert({latest.integer(0), latest.integer(1)});
        stream.highest = std::max(stream.highest, latest.integer(1));
      }
    } else {
      stream.id = last_id_ = std::max(last_id_, database.integer("SELECT max(id) FROM streams").value_or(0)) + 1;
    }
    found = streams_.emplace(std::move(key), std::move(stream)).first;
    if (!found->second.saved) {
      changed_.insert(&found->second);
      any_new_ = true;
    }
  }
  found->second.used = steady;
  return found->second;
}

bool Streams::has(sqlite::Database& database, Stream& stream, std::int64_t seq) {
  if (seq > stream.highest) return false;
  if (!stream.seqs.contains(seq)) {
    auto before =
        database.query("SELECT first, last FROM seq_ranges WHERE stream = ? AND first <= ? ORDER BY first DESC LIMIT 1",
                       stream.id, seq);
    if (!before.next() || before.integer(1) < seq) return false;
    stream.seqs.insert({before.integer(0), before.integer(1)});
  }
  owed_.insert(&stream);
  return true;
}

void Streams::add(Stream& stream, std::int64_t seq) {
  stream.seqs.insert(seq);
  stream.unsaved_seqs.insert(seq);
  stream.highest = std::max(stream.highest, seq);
  changed_.insert(&stream);
  owed_.insert(&stream);
}

void Streams::write(sqlite::Database& database, Time now) const {
  for (const auto* stream : changed_) {
    if (!stream->saved) {
      database.run("INSERT OR IGNORE INTO streams VALUES (?, ?, ?, ?)", stream->id, stream->pond, stream->sensor,
                   stream->boot);
    }
    // A range in memory is made of whole rows and new numbers, so it replaces the rows that start inside it.
    for (const auto& [first, last] : stream->seqs.ranges()) {
      if (!stream->unsaved_seqs.overlaps({first, last})) continue;
      database.run("DELETE FROM seq_ranges WHERE stream = ? AND first > ? AND first <= ?", stream->id, first, last);
      database.run("INSERT OR REPLACE INTO seq_ranges VALUES (?, ?, ?, ?)", stream->id, first, last, now);
    }
  }
}

void Streams::written(Millis steady) {
  for (auto* stream : std::exchange(changed_, {})) {
    stream->saved = true;
    stream->unsaved_seqs = {};
    if (!owed_.contains(stream)) forget_old_ranges(*stream);
  }
  any_new_ = false;
  if (streams_.size() > left_by_sweep_ + most_new_streams) forget_idle();
  if (steady - swept_ < stream_idle_limit) return;
  swept_ = steady;
  std::erase_if(streams_, [&](auto& entry) {
    return steady - entry.second.used > stream_idle_limit && !owed_.contains(&entry.second);
  });
  left_by_sweep_ = streams_.size();
}

std::vector<PondAck> Streams::take_acks() {
  std::vector<PondAck> acks;
  for (auto* stream : std::exchange(owed_, {})) {
    const auto ranges = stream->seqs.ranges();
    for (std::size_t start = 0; start < ranges.size(); start += ranges_per_ack) {
      const auto part = std::span(ranges).subspan(start, std::min(ranges_per_ack, ranges.size() - start));
      acks.push_back({stream->pond, {stream->sensor, stream->boot, {part.begin(), part.end()}}});
    }
    forget_old_ranges(*stream);
  }
  return acks;
}

void Streams::forget_idle() {
  std::erase_if(streams_, [&](auto& entry) { return !owed_.contains(&entry.second); });
}

}  // namespace pondwatch::store
