#include "proto/devices/formats.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "proto/base/strings.hpp"
#include "proto/codec/messages.hpp"
#include "proto/codec/topics.hpp"

namespace pondwatch::sources {
namespace {

using Json = nlohmann::json;

constexpr std::size_t max_path_bytes = 256;

// Null where anything on the way is missing or of another type.
const Json& member(const Json& value, std::string_view key) {
  static const Json missing;
  const auto found = value.find(key);
  return found == value.end() ? missing : *found;
}

std::string text_of(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.is_number() ? value.dump() : "";
}

std::string pointer_step(std::string_view key) {
  std::string step = "/";
  for (const char letter : key) step += letter == '~' ? "~0" : letter == '/' ? "~1" : std::string(1, letter);
  return step;
}

// Devices often put numbers in quotes.
Field scalar_field(std::string path, const Json& value) {
  Field field{std::move(path)};
  field.text = value.is_string() ? value.get<std::string>() : value.is_primitive() ? value.dump() : "...";
  field.number = parse_finite(field.text);
  field.meaning = recognise(field.path);
  return field;
}

// Every value under its JSON pointer. Null is how decoders mark a probe that is not fitted.
void flatten(const Json& value, const std::string& path, std::vector<Field>& fields) {
  if (path.size() > max_path_bytes) return;
  const auto unit = text_of(member(value, "unit"));
  for (const auto& item : value.items()) {
    if (fields.size() > max_fields) return;
    const auto child = path + pointer_step(item.key());
    if (item.value().is_structured()) {
      flatten(item.value(), child, fields);
    } else if (!item.value().is_null()) {
      auto& field = fields.emplace_back(scalar_field(child, item.value()));
      const bool fits = field.meaning && parse_unit(field.meaning->quantity, unit);
      if (fits || item.key() == "value") field.unit = unit.substr(0, max_path_bytes);
    }
  }
}

Result<Json> parse_structured(std::string_view payload) {
  auto document = PONDWATCH_TRY(parse_payload(payload, true));
  if (!document.is_structured()) return bad_input("not a JSON object");
  return document;
}

// Local time without an offset is of no use: a device's zone is often not the farm's.
void stamp(DeviceMessage& message, const Json& time) {
  const auto parsed = parse_device_time(text_of(time));
  for (auto& field : message.fields) field.time = parsed;
}

// Only the probes made for water count by default: a board also reports its chip's and the air's temperature.
Result<DeviceMessage> parse_tasmota(std::string_view topic, std::string_view payload) {
  const auto document = PONDWATCH_TRY(parse_structured(payload));
  auto levels = split(topic, '/');
  std::erase_if(levels, [](std::string_view level) { return level == "tele" || level == "SENSOR"; });
  DeviceMessage message{std::string(levels.empty() ? topic : levels.back())};
  const auto temperature_unit = printable(text_of(member(document, "TempUnit")));
  for (const auto& block : document.items()) {
    if (!block.value().is_object() || block.key().size() > max_path_bytes) continue;
    const auto id = printable(text_of(member(block.value(), "Id")));
    const bool in_water = block.key().starts_with("DS18") || block.key().starts_with("EZO");
    for (const auto& item : block.value().items()) {
      auto& field =
          message.fields.emplace_back(scalar_field(pointer_step(block.key()) + pointer_step(item.key()), item.value()));
      field.alias = id.empty() ? "" : pointer_step(id) + pointer_step(item.key());
      field.probe = id.empty() ? block.key() : id;
      field.meaning = recognise(item.key());
      if (item.key() == "DisolvedOxygen") field.meaning = Meaning{Quantity::oxygen, Unit::mg_l};
      if (item.key() == "Temperature") field.unit = temperature_unit;
      if (field.meaning && field.meaning->quantity == Quantity::temperature && !in_water) field.meaning.reset();
    }
  }
  stamp(message, member(document, "Time"));
  return message;
}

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

// Seeed's decoders list {measurementId, measurementValue}, in no fixed order and sometimes nested.
void add_seeed_fields(const Json& list, std::vector<Field>& fields) {
  for (const auto& entry : list) {
    if (entry.is_array()) add_seeed_fields(entry, fields);
    const auto id = text_of(member(entry, "measurementId"));
    if (id.empty()) continue;
    auto& field = fields.emplace_back(scalar_field("/messages" + pointer_step(id), member(entry, "measurementValue")));
    if (id == "4106") field.meaning = Meaning{Quantity::ph};
    if (id == "4109") field.meaning = Meaning{Quantity::oxygen, Unit::mg_l};
  }
}

// What the network server's payload decoder made of an uplink.
Result<DeviceMessage> parse_uplink(const Json& raw, const Json& decoded, const Json& device, const Json& time) {
  // An uplink that carries only network commands has no payload.
  if (!decoded.is_object() && text_of(raw).empty() && device.is_string()) return DeviceMessage{.routine = true};
  if (!decoded.is_object()) return bad_input("uplink without decoded values; give the device a payload decoder");
  if (member(decoded, "valid") == false) return bad_input("uplink marked invalid by its decoder");
  DeviceMessage message{text_of(device)};
  add_seeed_fields(member(decoded, "messages"), message.fields);
  // Seeed's battery report, and Dragino's status and stored history.
  message.routine = (decoded.contains("messages") && message.fields.empty()) || decoded.contains("SENSOR_MODEL") ||
                    decoded.contains("DATALOG");
  if (message.fields.empty()) flatten(decoded, "", message.fields);
  // Dragino's optional thermometer reads about 327.6 when none is plugged in.
  std::erase_if(message.fields, [](const Field& field) { return field.path == "/temp_DS18B20" && field.number > 327; });
  stamp(message, time);
  return message;
}

Result<DeviceMessage> parse_chirpstack(std::string_view payload) {
  const auto document = PONDWATCH_TRY(parse_structured(payload));
  const auto& info = member(document, "deviceInfo");
  const auto& device = member(info, info.contains("deviceName") ? "deviceName" : "devEui");
  return parse_uplink(member(document, "data"), member(document, "object"), device, member(document, "time"));
}

Result<DeviceMessage> parse_ttn(std::string_view payload) {
  const auto document = PONDWATCH_TRY(parse_structured(payload));
  const auto& uplink = member(document, "uplink_message");
  return parse_uplink(member(uplink, "frm_payload"), member(uplink, "decoded_payload"),
                      member(member(document, "end_device_ids"), "device_id"), member(document, "received_at"));
}

// With `last_seen`, the cached state that Zigbee2MQTT repeats at start-up keeps its old time and is stored once.
Result<DeviceMessage> parse_zigbee(std::string_view topic, std::string_view payload) {
  const auto document = PONDWATCH_TRY(parse_structured(payload));
  DeviceMessage message{std::string(topic.substr(topic.find('/') + 1))};
  flatten(document, "", message.fields);
  for (auto& field : message.fields) {
    if (field.path == "/salinity") field.meaning = Meaning{Quantity::salinity, Unit::mg_l};
  }
  stamp(message, member(document, "last_seen"));
  return message;
}

Result<DeviceMessage> parse_plain_json(const Source& source, std::string_view topic, std::string_view payload) {
  const auto text = trim(payload);
  if (payload.size() <= max_payload_bytes && text.find_first_of("{[") == std::string_view::npos) {
    return DeviceMessage{"", {bare_field("", split(topic, '/').back(), text)}};
  }
  DeviceMessage message;
  flatten(PONDWATCH_TRY(parse_structured(payload)), "", message.fields);
  const auto is_time = [&](const Field& field) {
    return source.time ? is_named(field, *source.time) : field.path == "/time" || field.path == "/timestamp";
  };
  const auto time = std::ranges::find_if(message.fields, is_time);
  if (time != message.fields.end()) stamp(message, time->text);
  return message;
}

}  // namespace

bool is_named(const Field& field, std::string_view from) {
  const auto bare = [](std::string_view path) { return path.substr(path.starts_with('/') ? 1 : 0); };
  return bare(field.path) == bare(from) || (!field.alias.empty() && bare(field.alias) == bare(from));
}

bool carries_values(SourceFormat format, std::string_view topic) {
  switch (format) {
    case SourceFormat::tasmota:
      return topic.ends_with("/SENSOR");
    case SourceFormat::esphome:
      return topic.ends_with("/state") && topic.find("/sensor/") != std::string_view::npos;
    case SourceFormat::chirpstack:
    case SourceFormat::ttn:
      return topic.ends_with("/up");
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

}  // namespace pondwatch::sources
