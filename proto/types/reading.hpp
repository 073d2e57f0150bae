#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "proto/base/time.hpp"
#include "proto/types/quantity.hpp"

namespace pondwatch {

inline constexpr std::string_view unnamed_sensor = "sensor";  // For a reading that names none.
inline constexpr std::string_view hand_sensor = "hand";       // Entered by a person: never "silent" or "frozen".
inline bool is_hand(std::string_view sensor) { return sensor.starts_with(hand_sensor); }

// Something a probe said, or failed to say, that is not a value.
struct Fault {
  std::optional<Quantity> quantity;  // nullopt: the whole device.
  std::string reason;
  std::optional<double> value;  // The number that could not be believed, if there was one.
  bool operator==(const Fault&) const = default;
};

// Something that the farm should know about values that do count.
enum class Note : std::uint8_t { salinity_guessed, temperature_guessed, needs_service };
inline constexpr std::array all_notes{Note::salinity_guessed, Note::temperature_guessed, Note::needs_service};

std::string_view name(Note note);
std::optional<Note> parse_note(std::string_view text);
// For an installer's terminal. Operators get an alert in their own language.
std::string_view explanation(Note note);

// One telemetry message. `values` holds only possible ones; the others have become `faults`.
struct Reading {
  std::optional<Time> time;
  std::string sensor{unnamed_sensor};
  std::optional<std::string> boot;
  std::optional<std::int64_t> seq;  // Not negative.
  Values values;
  std::vector<Fault> faults;
  std::set<Note> notes;

  [[nodiscard]] bool sequenced() const { return boot && seq; }
  bool operator==(const Reading&) const = default;
};

// Moves impossible values, and the zeros of a device's reset, from `values` to `faults`.
void screen(Reading& reading);

struct SeqRange {
  std::int64_t first = 0;
  std::int64_t last = 0;  // Included.
  bool operator==(const SeqRange&) const = default;
};

// What the daemon has synced to disk. A driver may forget these readings.
struct TelemetryAck {
  std::string sensor;
  std::string boot;
  std::vector<SeqRange> stored;
  bool operator==(const TelemetryAck&) const = default;
};

// A row of a log file or of stored history.
struct TimedValues {
  Time time;
  Values values;
  bool operator==(const TimedValues&) const = default;
};

}  // namespace pondwatch
