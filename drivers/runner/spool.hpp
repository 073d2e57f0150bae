#pragma once

#include <functional>
#include <map>
#include <optional>

#include "drivers/runner/segment.hpp"
#include "proto/system/files.hpp"

namespace pondwatch {

// Readings on disk until the daemon confirms them. A file is appended to and then deleted whole, which spares flash
// memory. Files of earlier runs are read only when their turn comes, so a full spool does not delay the first reading.
// For one thread at a time.
class Spool {
 public:
  using SegmentId = std::int64_t;

  struct Batch {
    SegmentId segment = 0;
    std::vector<SpooledReading> readings;
  };
  // Given a stream and its lowest unconfirmed number in a file.
  using Wanted = std::function<bool(const ReadingStream&, std::int64_t)>;

  // Fails, touching nothing, if another process has the folder or a newer release wrote in it.
  static Result<Spool> open(const Path& folder, std::uintmax_t limit_bytes);

  // Survives a kill at once, and a power cut after sync(). At the size limit, the oldest file makes room.
  Result<> add(const SpooledReading& reading);
  void confirm(const ReadingStream& stream, const std::vector<SeqRange>& ranges);
  // Moves the times of this run's readings, after the wall clock has stepped.
  void step_clock(Millis step);
  Result<> sync();

  // The unconfirmed readings of the oldest file after `after` that may hold a wanted one.
  std::optional<Batch> next_batch(SegmentId after, const Wanted& wanted);
  [[nodiscard]] bool holds(SegmentId segment, const SpooledReading& reading) const;
  [[nodiscard]] std::uintmax_t bytes() const { return bytes_; }

 private:
  struct Segment {
    std::uintmax_t bytes = 0;
    std::optional<Unconfirmed> unconfirmed;  // Unknown until the file has been read.
  };

  Spool(Path folder, std::uintmax_t limit_bytes, Descriptor lock)
      : folder_(std::move(folder)), limit_bytes_(limit_bytes), lock_(std::move(lock)) {}

  [[nodiscard]] Path path_of(SegmentId id) const;
  [[nodiscard]] bool is_active(SegmentId id) const { return active_ && id == newest_; }
  Result<> start_segment();
  Result<> append(SegmentId id, std::string_view text);
  void remove(SegmentId id);
  void tidy();

  Path folder_;
  std::uintmax_t limit_bytes_;
  Descriptor lock_;
  std::map<SegmentId, Segment> segments_;
  std::uintmax_t bytes_ = 0;
  SegmentId newest_ = 0;
  SegmentId newest_inherited_ = 0;
  Descriptor active_;
  bool unsynced_ = false;
};

}  // namespace pondwatch
