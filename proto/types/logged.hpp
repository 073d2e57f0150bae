#pragma once

#include <optional>
#include <string>

#include "proto/types/reading.hpp"

// What the daemon's logic hands to its store, and gets back after a restart.
namespace pondwatch {

// QARTOD flags. `missing` is 9 outside the program; zero here makes it the default.
enum class Quality : std::uint8_t { missing = 0, good = 1, not_evaluated = 2, suspect = 3, fail = 4 };

constexpr int qartod_flag(Quality quality) { return quality == Quality::missing ? 9 : static_cast<int>(quality); }

// A reading with its time settled, its calibration applied and its values flagged.
struct LoggedReading {
  std::string pond;
  Reading reading;  // Its `time` is the device's own claim.
  Time time;        // The one that counts.
  Time received;
  PerQuantity<Quality> flags;
  bool maintenance = false;
  bool undated = false;       // From a backlog whose times are wrong, so nobody knows when it was taken.
  bool clock_behind = false;  // The box's clock is in the past: this must not change a sample that exists.
  bool waited = false;        // In the broker, and without a good time of its own: it may be hours old.

  // Whether it counts for samples and alarms.
  [[nodiscard]] bool counts() const { return !maintenance && !undated; }
};

// Whether the database has a reading already.
enum class Novelty : std::uint8_t {
  fresh,
  repeat,
  echo,  // The same wrong time and values as a moment ago: a repeat, or a stopped clock over steady water.
};

// Enough about one sensor's one quantity to go on watching it after a restart.
struct ProbeMemory {
  std::string pond;
  std::string sensor;
  Quantity quantity = Quantity::oxygen;
  std::optional<double> value;
  Time time;           // Of `value`; without one, when the probe was first heard.
  Millis usual_gap{};  // Zero until it has shown one.
  Millis unchanged_for{};
  Millis nearly_unchanged_for{};
  Millis flat_for{};
  bool fine = false;                 // It resolves less than 0.1.
  std::optional<double> percentage;  // Its last value, while those look like % saturation.
  std::optional<double> raw;         // `value` before any calibration.
  bool retired = false;              // To be forgotten.
  bool waited = false;               // As LoggedReading has it, of `value`.
};

}  // namespace pondwatch
