#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "proto/types/seq_set.hpp"

// The text of a spool file, which is only ever appended to. Each line is sealed and has fields between tabs:
//
//   R pond sensor boot seq time_ms json    a reading; the JSON has its values and faults
//   A pond sensor boot first last          the daemon has stored these
//   S ms                                   the clock stepped: readings above move by this much
//
// A line starts with its line break, so one that a power cut tore cannot spoil the next.
namespace pondwatch {

// The readings that share one run of sequence numbers.
struct ReadingStream {
  std::string pond;
  std::string sensor;
  std::string boot;
  bool operator==(const ReadingStream&) const = default;
  bool operator<(const ReadingStream& other) const {
    return std::tie(pond, sensor, boot) < std::tie(other.pond, other.sensor, other.boot);
  }
};

struct SpooledReading {
  ReadingStream stream;
  std::int64_t seq = 0;
  Time time;
  std::string body;

  // `reading` has its time, sensor, boot and seq.
  static SpooledReading from(const std::string& pond, const Reading& reading);
  [[nodiscard]] Result<Reading> reading() const;
};

using Unconfirmed = std::map<ReadingStream, SeqSet>;  // No set is empty.

struct SegmentContents {
  std::vector<SpooledReading> readings;  // Only unconfirmed ones, oldest first.
  Unconfirmed unconfirmed;
  int damaged_lines = 0;
};

std::string reading_line(const SpooledReading& reading);
std::string ack_line(const ReadingStream& stream, SeqRange range);
std::string step_line(Millis step);

SegmentContents parse_segment(std::string_view text);

bool is_unconfirmed(const Unconfirmed& unconfirmed, const ReadingStream& stream, std::int64_t seq);
// Whether that changed anything.
bool mark_confirmed(Unconfirmed& unconfirmed, const ReadingStream& stream, SeqRange range);

}  // namespace pondwatch
