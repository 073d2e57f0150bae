#include <algorithm>
#include <nlohmann/json.hpp>

#include "proto/base/strings.hpp"
#include "proto/devices/json_fields.hpp"

// Uplinks as ChirpStack and The Things Stack pass them on.
namespace pondwatch::sources {
namespace {

// Seeed's decoders list {measurementId, measurementValue}, in no fixed order and sometimes nested.
void add_seeed_fields(const nlohmann::json& list, std::vector<Field>& fields) {
  for (const auto& entry : list) {
    if (entry.is_array()) add_seeed_fields(entry, fields);
    const auto id = text_of(member(entry, "measurementId"));
    if (id.empty()) continue;
    auto& field = fields.emplace_back(scalar_field("/messages" + pointer_step(id), member(entry, "measurementValue")));
    field.aliases = {field.path + ".0"};  // As ChirpStack 4 shows the id.
    if (parse_finite(id) == 4106) field.meaning = Meaning{Quantity::ph};
    if (parse_finite(id) == 4109) field.meaning = Meaning{Quantity::oxygen, Unit::mg_l};
  }
}

// What the network server's payload decoder made of an uplink.
Result<DeviceMessage> parse_uplink(const nlohmann::json& raw, const nlohmann::json& decoded,
                                   const nlohmann::json& device, const nlohmann::json& time) {
  // An uplink that carries only network commands has no payload.
  if (!decoded.is_object() && text_of(raw).empty() && device.is_string()) return DeviceMessage{.routine = true};
  if (!decoded.is_object()) return bad_input("uplink without decoded values; give the device a payload decoder");
  // A decoder that was written for another server wraps its result once more.
  if (member(decoded, "data").contains("messages")) return parse_uplink(raw, member(decoded, "data"), device, time);
  if (member(decoded, "valid") == false) return bad_input("uplink marked invalid by its decoder");
  DeviceMessage message{text_of(device)};
  add_seeed_fields(member(decoded, "messages"), message.fields);
  // Seeed's battery report, and Dragino's status and stored history.
  message.routine = (decoded.contains("messages") && message.fields.empty()) || decoded.contains("SENSOR_MODEL") ||
                    decoded.contains("DATALOG");
  if (message.fields.empty()) message.fields = flatten(decoded);
  // Dragino's optional thermometer reads about 327.6 when none is plugged in.
  std::erase_if(message.fields, [](const Field& field) { return field.path == "/temp_DS18B20" && field.number > 327; });
  stamp(message, time);
  return message;
}

// Version 3 has no `deviceInfo`, and one of its two JSON forms has the decoded values as text.
Result<DeviceMessage> parse_chirpstack_3(const nlohmann::json& document) {
  auto decoded = member(document, "object");
  if (const auto text = text_of(member(document, "objectJSON")); !trim(text).empty() && text != "null") {
    const auto parsed = parse_structured(text);
    if (!parsed) return bad_input("uplink whose objectJSON is not a JSON object; check the payload decoder");
    decoded = *parsed;
  }
  const auto& device = member(document, document.contains("deviceName") ? "deviceName" : "devEUI");
  return parse_uplink(member(document, "data"), decoded, device, member(document, "publishedAt"));
}

}  // namespace

Result<DeviceMessage> parse_chirpstack(std::string_view payload) {
  if (!payload.empty() && !trim(payload).starts_with('{')) {
    return bad_input("not a JSON object; set ChirpStack's MQTT integration to JSON instead of Protobuf");
  }
  const auto document = PONDWATCH_TRY(parse_structured(payload));
  const auto& info = member(document, "deviceInfo");
  if (document.contains("objectJSON") || document.contains("devEUI")) return parse_chirpstack_3(document);
  const auto& device = member(info, info.contains("deviceName") ? "deviceName" : "devEui");
  return parse_uplink(member(document, "data"), member(document, "object"), device, member(document, "time"));
}

Result<DeviceMessage> parse_ttn(std::string_view payload) {
  const auto document = PONDWATCH_TRY(parse_structured(payload));
  const auto& uplink = member(document, "uplink_message");
  return parse_uplink(member(uplink, "frm_payload"), member(uplink, "decoded_payload"),
                      member(member(document, "end_device_ids"), "device_id"), member(document, "received_at"));
}

}  // namespace pondwatch::sources
