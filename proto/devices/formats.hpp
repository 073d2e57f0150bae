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
  std::string path;   // What a mapping's `from` names.
  std::string alias;  // Another name for it; may be empty.
  std::string probe;  // Tells a device's probes of one kind apart.
  std::optional<Meaning> meaning;
  std::optional<double> number;
  std::string text;  // What stood there instead of a number.
  std::string unit;  // As the message states it; may be empty.
  std::optional<Time> time;
  bool relative_time = false;  // `time` was worked out from the time of receipt.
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
Result<DeviceMessage> parse_senml(std::string_view payload, Time received);

}  // namespace pondwatch::sources
