#include "drivers/runner/segment.hpp"

#include <algorithm>
#include <charconv>

#include "drivers/transport/checksummed_text.hpp"
#include "proto/base/strings.hpp"
#include "proto/codec/messages.hpp"

namespace pondwatch {
namespace {

// Thousands of years in milliseconds, yet far from overflowing when added up.
constexpr std::int64_t largest_spool_number = 100'000'000'000'000;

std::optional<std::int64_t> spool_number(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return std::clamp(value, -largest_spool_number, largest_spool_number);
}

// `stepped` is the sum of the steps so far. Times are held less that sum, and get the final one back.
bool apply_spool_line(std::string_view line, SegmentContents& contents, Millis& stepped) {
  const auto fields = split(line, '\t');
  if (fields.size() == 2 && fields[0] == "S") {
    const auto step = spool_number(fields[1]);
    if (!step || std::abs(stepped.count() + *step) > largest_spool_number) return false;
    stepped += Millis{*step};
    return true;
  }
  if (fields.size() < 6) return false;
  const ReadingStream stream{std::string(fields[1]), std::string(fields[2]), std::string(fields[3])};
  const auto first = spool_number(fields[4]);
  const auto second = spool_number(fields[5]);
  if (!first || !second) return false;
  if (fields.size() == 6 && fields[0] == "A") {
    mark_confirmed(contents.unconfirmed, stream, {*first, *second});
    return true;
  }
  if (fields.size() != 7 || fields[0] != "R") return false;
  contents.unconfirmed[stream].insert(*first);
  contents.readings.push_back({stream, *first, from_epoch_ms(*second) - stepped, std::string(fields[6])});
  return true;
}

}  // namespace

SpooledReading SpooledReading::from(const std::string& pond, const Reading& reading) {
  return {{pond, reading.sensor, reading.boot.value()},
          reading.seq.value(),
          reading.time.value(),
          encode(Reading{.values = reading.values, .faults = reading.faults, .notes = reading.notes})};
}

Result<Reading> SpooledReading::reading() const {
  auto result = PONDWATCH_TRY(decode_reading(body));
  result.time = time;
  result.sensor = stream.sensor;
  result.boot = stream.boot;
  result.seq = seq;
  return result;
}

std::string reading_line(const SpooledReading& reading) {
  const auto& [pond, sensor, boot] = reading.stream;
  return "\n" + with_checksum(fmt::format("R\t{}\t{}\t{}\t{}\t{}\t{}", pond, sensor, boot, reading.seq,
                                          to_epoch_ms(reading.time), reading.body));
}

std::string ack_line(const ReadingStream& stream, SeqRange range) {
  return "\n" + with_checksum(fmt::format("A\t{}\t{}\t{}\t{}\t{}", stream.pond, stream.sensor, stream.boot, range.first,
                                          range.last));
}

std::string step_line(Millis step) { return "\n" + with_checksum(fmt::format("S\t{}", step.count())); }

SegmentContents parse_segment(std::string_view text) {
  SegmentContents contents;
  Millis stepped{};
  for (const auto line : split(text, '\n')) {
    if (line.empty()) continue;
    const auto whole = without_checksum(line);
    if (!whole || !apply_spool_line(*whole, contents, stepped)) ++contents.damaged_lines;
  }
  std::erase_if(contents.readings, [&](const SpooledReading& reading) {
    return !is_unconfirmed(contents.unconfirmed, reading.stream, reading.seq);
  });
  for (auto& reading : contents.readings) reading.time += stepped;
  return contents;
}

bool is_unconfirmed(const Unconfirmed& unconfirmed, const ReadingStream& stream, std::int64_t seq) {
  const auto found = unconfirmed.find(stream);
  return found != unconfirmed.end() && found->second.contains(seq);
}

bool mark_confirmed(Unconfirmed& unconfirmed, const ReadingStream& stream, SeqRange range) {
  const auto found = unconfirmed.find(stream);
  if (found == unconfirmed.end() || !found->second.erase(range)) return false;
  if (found->second.empty()) unconfirmed.erase(found);
  return true;
}

}  // namespace pondwatch
