#pragma once

#include <optional>
#include <string>
#include <vector>

#include "proto/devices/settings.hpp"

namespace pondwatch::sources {

// A message with more is refused: no water probe sends so many, and each costs a look at its name.
inline constexpr std::size_t max_fields = 1000;

// One value of a device's message, before anything is made of it.
struct Field {
  std::string path;                  // What a mapping's `from` names.
  std::vector<std::string> aliases;  // Other names for it.
  std::string probe;                 // Tells a device's probes of one kind apart.
  std::optional<Meaning> meaning;
  bool may_be_water = true;  // False once it is known to be something else, whatever its name.
  std::optional<double> number;
  std::string text;  // What stood there instead of a number.
  std::string unit;  // As the message states it; may be empty.
  // Of oxygen in mg/L, where the format says which device measured it.
  std::optional<Compensation> compensated;
  std::optional<Time> time;
  bool relative_time = false;    // `time` was worked out from the time of receipt.
  bool in_series = false;        // It is one of a probe's values over time, and has a time of its own.
  bool in_unknown_list = false;  // The series has a name that says nothing about water, as "events" does.

  // The path in two parts: what it shares with the values beside it, and the rest.
  [[nodiscard]] std::string_view group() const;
  [[nodiscard]] std::string_view own_name() const;
  // It is then read only where `from` names it.
  void leave_out();
};

// The leading slash is optional.
bool is_named(const Field& field, std::string_view from);

struct DeviceMessage {
  std::string device;
  std::vector<Field> fields;
  bool routine = false;  // Of a kind that a healthy device sends without any values.
};

// Whether a message on this topic can hold values, unlike a device's status, a command or a join.
bool carries_values(SourceFormat format, std::string_view topic);

// The error is one of a few fixed phrases.
Result<DeviceMessage> parse_device_message(const Source& source, std::string_view topic, std::string_view payload,
                                           Time received);

// Each of these has a file of its own.
Result<DeviceMessage> parse_tasmota(std::string_view topic, std::string_view payload);
Result<DeviceMessage> parse_chirpstack(std::string_view payload);
Result<DeviceMessage> parse_ttn(std::string_view payload);
Result<DeviceMessage> parse_senml(std::string_view payload, Time received);

}  // namespace pondwatch::sources
