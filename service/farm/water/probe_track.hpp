#pragma once

#include <optional>
#include <string>

#include "proto/types/bands.hpp"
#include "proto/types/logged.hpp"

namespace pondwatch {

// Older than this on arrival, a reading is part of a backlog.
inline constexpr Millis late_after = 2min;
// Older than this, it says nothing about the water now. The slowest supported probe reports every 30 minutes.
inline constexpr Millis news_limit = 35min;

inline bool is_hand(std::string_view sensor) { return sensor.starts_with(hand_sensor); }
// For how long a value says something about the water now. People test for the slow ones only every few days.
inline Millis news_span(std::string_view sensor, Quantity quantity) {
  return is_hand(sensor) && facts(quantity).changes_slowly ? 48h : news_limit;
}

// One quantity from one sensor: its latest value, and whether that can be believed. Ages use the steady clock.
class ProbeTrack {
 public:
  ProbeTrack(std::string sensor, Quantity quantity, Now now);
  // A value from before `trusted_from`, or from the future, has an unknown age and counts as stale.
  ProbeTrack(const ProbeMemory& memory, Now now, Time trusted_from);

  [[nodiscard]] bool has_newer_than(Time time, Now now) const;
  Quality take(double value, Time time, Now now);
  void take_fault(std::string reason, Now now);
  // The whole device gave no answer. Buses drop a frame now and then, so only the second in a row is a fault.
  void take_missed_poll(std::string reason, Now now);

  [[nodiscard]] const std::string& sensor() const { return sensor_; }
  [[nodiscard]] Quantity quantity() const { return quantity_; }
  [[nodiscard]] bool by_hand() const { return is_hand(sensor_); }
  [[nodiscard]] std::optional<double> value() const { return value_; }
  // When the value was measured; without one, when the probe was first heard.
  [[nodiscard]] Time time() const { return time_; }
  [[nodiscard]] Millis age(Millis steady) const { return steady - measured_at_; }
  [[nodiscard]] Millis usual_gap() const { return usual_gap_; }
  [[nodiscard]] Millis unchanged_for() const { return unchanged_for_; }
  // What it last said instead of a value, until it has recovered.
  [[nodiscard]] const std::optional<std::string>& fault() const { return fault_; }

  // How long its value holds, which follows how often it reports.
  [[nodiscard]] Millis patience() const;
  [[nodiscard]] bool stale(Millis steady) const { return !value_ || age(steady) > patience(); }
  [[nodiscard]] bool frozen() const;

  [[nodiscard]] ProbeMemory memory(std::string_view pond) const;

 private:
  std::string sensor_;
  Quantity quantity_;
  std::optional<double> value_;
  Time time_;
  Millis measured_at_;
  Millis usual_gap_ = ProbeMemory{}.usual_gap;
  Millis unchanged_for_{};
  bool fine_ = false;
  std::optional<std::string> fault_;
  Millis fault_at_{};
  bool missed_ = false;
};

}  // namespace pondwatch
