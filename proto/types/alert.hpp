#pragma once

#include <optional>
#include <string>

#include "proto/base/time.hpp"
#include "proto/types/bands.hpp"

namespace pondwatch {

// Stands in the pond's place, in topics too, for alerts and records that concern the whole farm.
inline constexpr std::string_view whole_farm = "_farm";

enum class AlertKind : std::uint8_t { water, forecast, sensor, feeder, bloom, system };
enum class AlertEvent : std::uint8_t { raised, changed, acknowledged, cleared };

std::string_view name(AlertKind kind);
std::string_view name(AlertEvent event);
std::optional<AlertKind> parse_alert_kind(std::string_view text);
std::optional<AlertEvent> parse_alert_event(std::string_view text);

// What an incident is about. A pond has at most one open incident per subject.
struct Subject {
  AlertKind kind = AlertKind::system;
  std::optional<Quantity> quantity;
  std::string cause;  // Tells subjects of one kind apart, such as "silent:sonde-1" or "unconfirmed". May be empty.
  bool operator==(const Subject&) const = default;
};

// What a rule finds true now. Level `none` ends the incident.
struct Condition {
  Subject subject;
  Level level = Level::none;
  std::string message;
};

// An incident as of its latest change.
struct Alert {
  std::string id;
  std::string pond;
  Subject subject;
  AlertEvent event = AlertEvent::raised;
  Time time;                  // Of this change.
  Time since;                 // When it was raised.
  Level level = Level::none;  // `none` once cleared.
  Level worst = Level::none;  // Over the whole incident.
  std::string message;
  std::optional<std::string> acknowledged_by;  // Reset when the level worsens past the one acknowledged.
  std::optional<Time> shelved_until;           // Wakes nobody until then.
  bool operator==(const Alert&) const = default;
};

struct AlertAck {
  std::string id;
  std::string by;
  std::optional<Millis> shelve;  // Silence for this long, then ask again.
  bool operator==(const AlertAck&) const = default;
};

}  // namespace pondwatch
