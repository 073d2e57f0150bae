#include "proto/devices/formats.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "proto/base/strings.hpp"
#include "proto/codec/messages.hpp"
#include "proto/devices/json_fields.hpp"
#include "proto/devices/look_alikes.hpp"

namespace pondwatch::sources {
namespace {

Field bare_field(std::string path, std::string_view name, std::string_view payload) {
  return {.path = std::move(path),
          .meaning = recognise(name),
          .number = parse_finite(payload),
          .text = printable(trim(payload))};
}

// <node>/sensor/<name>/state, with a bare number. Each name is a sensor, as each has its own interval.
Result<DeviceMessage> parse_esphome(std::string_view topic, std::string_view payload) {
  if (payload.size() > max_payload_bytes) return bad_input("payload over 64 KiB");
  auto levels = split(topic, '/');
  if (levels.size() > 1 && levels.back() == "state") levels.pop_back();
  const auto name = levels.back();
  const auto node = levels.size() > 2 ? levels[levels.size() - 3] : levels.front();
  // Names often repeat the node's, which says nothing about what is measured.
  auto prefix = std::string(node);
  std::ranges::replace(prefix, '-', '_');
  const auto own_name = name.starts_with(prefix + '_') ? name.substr(prefix.size()) : name;
  return DeviceMessage{fmt::format("{}/{}", node, name), {bare_field(std::string(name), own_name, payload)}};
}

// With `last_seen`, the cached state that Zigbee2MQTT repeats at start-up keeps its old time and is stored once.
Result<DeviceMessage> parse_zigbee(std::string_view topic, std::string_view payload) {
  const auto document = PONDWATCH_TRY(parse_structured(payload));
  DeviceMessage message{std::string(topic.substr(topic.find('/') + 1)), flatten(document)};
  for (auto& field : message.fields) {
    if (field.path == "/salinity") field.meaning = Meaning{Quantity::salinity, Unit::mg_l};
  }
  stamp(message, member(document, "last_seen"));
  return message;
}

Result<DeviceMessage> parse_plain_json(const Source& source, std::string_view topic, std::string_view payload) {
  const auto text = trim(payload);
  if (payload.size() <= max_payload_bytes && text.find_first_of("{[") == std::string_view::npos) {
    const auto name = split(topic, '/').back();
    auto field = bare_field("", name, text);
    field.aliases = {std::string(name)};
    return DeviceMessage{"", {std::move(field)}};
  }
  const auto document = PONDWATCH_TRY(parse_structured(payload));
  DeviceMessage message{"", flatten(document, source.time.value_or(""))};
  const auto is_time = [&](const Field& field) { return source.time && is_named(field, *source.time); };
  const auto time = std::ranges::find_if(message.fields, is_time);
  if (time != message.fields.end()) stamp(message, time->text);
  return message;
}

Result<DeviceMessage> parse_format(const Source& source, std::string_view topic, std::string_view payload,
                                   Time received) {
  switch (source.format) {
    case SourceFormat::tasmota:
      return parse_tasmota(topic, payload);
    case SourceFormat::esphome:
      return parse_esphome(topic, payload);
    case SourceFormat::chirpstack:
      return parse_chirpstack(payload);
    case SourceFormat::ttn:
      return parse_ttn(payload);
    case SourceFormat::senml:
      return parse_senml(payload, received);
    case SourceFormat::zigbee2mqtt:
      return parse_zigbee(topic, payload);
    default:
      return parse_plain_json(source, topic, payload);
  }
}

}  // namespace

std::string_view Field::group() const { return std::string_view(path).substr(0, path.find_last_of(":/") + 1); }

std::string_view Field::own_name() const { return std::string_view(path).substr(group().size()); }

void Field::leave_out() {
  meaning.reset();
  may_be_water = false;
}

bool is_named(const Field& field, std::string_view from) {
  const auto bare = [](std::string_view path) { return path.substr(path.starts_with('/') ? 1 : 0); };
  const auto matches = [&](std::string_view name) { return bare(name) == bare(from); };
  return matches(field.path) || std::ranges::any_of(field.aliases, matches);
}

bool carries_values(SourceFormat format, std::string_view topic) {
  switch (format) {
    case SourceFormat::tasmota:
      return topic.ends_with("/SENSOR");
    case SourceFormat::esphome:
      return topic.ends_with("/state") && topic.find("/sensor/") != std::string_view::npos;
    case SourceFormat::chirpstack:
    case SourceFormat::ttn:
      return topic.ends_with("/up") || topic.ends_with("/rx");  // The second is ChirpStack 3's older name.
    case SourceFormat::zigbee2mqtt: {
      constexpr std::array<std::string_view, 4> others{"bridge", "availability", "set", "get"};
      const auto levels = split(topic, '/');
      return std::ranges::find_first_of(levels, others) == levels.end();
    }
    default:
      return true;
  }
}

Result<DeviceMessage> parse_device_message(const Source& source, std::string_view topic, std::string_view payload,
                                           Time received) {
  auto message = PONDWATCH_TRY(parse_format(source, topic, payload, received));
  if (message.fields.size() > max_fields) return bad_input("more than 1000 values in a message");
  leave_out_air_temperatures(message.fields);
  return message;
}

}  // namespace pondwatch::sources
