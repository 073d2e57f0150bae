#pragma once

#include <variant>
#include <vector>

#include "drivers/feeder/settings.hpp"
#include "proto/types/feed.hpp"

namespace pondwatch {

struct Dose {
  std::string id;
  Time time;  // The command's.
  double ordered_g = 0;
  std::optional<FeedResult> result;  // Absent from before the motor starts until it has stopped.
  bool operator==(const Dose&) const = default;
};

// What one pond's feeder remembers. No dose starts before its command's time, so every command that was ever acted on
// is either in `doses` or timed before `complete_from`. That holds whatever the clock does afterwards.
struct DoseHistory {
  static constexpr std::size_t most_doses = 100;

  Time complete_from;
  Time latest;  // The latest time that the clock has shown.
  std::vector<Dose> doses;

  void begin(const FeedCommand& command);
  void finish(const FeedResult& result);
  // A person vouches for the clock, which had run ahead. The ids stay.
  void accept_clock(Time now);
  // Adds what a backup's log knows. Neither knows what another box gave until the restore.
  void take_in(const DoseHistory& saved, Time restored);
  bool operator==(const DoseHistory&) const = default;
};

namespace verdict {
struct Ignore {};  // A withheld meal: nothing to do or to report.
struct Wait {
  Millis span;  // Then decide again.
};
struct Run {
  Millis span;
};
}  // namespace verdict

// A FeedResult is an answer without moving.
using DoseDecision = std::variant<verdict::Ignore, verdict::Wait, verdict::Run, FeedResult>;

DoseDecision decide_dose(const FeedCommand& command, bool retained, const PondFeeder& feeder,
                         const DoseHistory& history, Time now);

}  // namespace pondwatch
