#include <cmath>
#include <nlohmann/json.hpp>

#include "proto/base/strings.hpp"
#include "proto/codec/messages.hpp"
#include "proto/devices/formats.hpp"

// RFC 8428, in its JSON form.
namespace pondwatch::sources {
namespace {

constexpr int senml_version = 10;
// RFC 9100 makes the version a set of bits. The only one beyond those of 10 allows units such as mg/l (RFC 8798).
constexpr int senml_version_with_secondary_units = senml_version + 16;
constexpr double first_absolute_second = 1 << 28;
constexpr double last_second = 1e11;
constexpr std::size_t max_senml_name_bytes = 256;

// Base fields hold for later records until they are replaced.
struct SenmlBase {
  std::string name;
  std::string unit;
  double time = 0;
  double value = 0;
};

// Throws for a field of the wrong type.
Field senml_field(const nlohmann::json& record, const SenmlBase& base, Time received) {
  const auto name = record.value("n", "");
  Field field{.path = base.name + name, .unit = record.value("u", base.unit)};
  if (!name.empty()) field.aliases = {name};
  field.meaning = recognise(name);
  if (!field.meaning) field.meaning = recognise(field.own_name());
  if (!field.meaning && field.unit == "pH") field.meaning = Meaning{Quantity::ph};
  // In SenML these are the coulomb and the farad.
  if (field.unit == "C" || field.unit == "F") field.unit += " (SenML wants Cel)";

  if (const auto value = record.find("v"); value != record.end() && value->is_number()) {
    field.number = base.value + value->get<double>();
  } else {
    field.text = value == record.end() ? record.value("vs", "") : value->is_string() ? value->get<std::string>() : "";
  }

  const double seconds = base.time + record.value("t", 0.0);
  if (seconds != 0 && std::abs(seconds) < last_second) {
    field.relative_time = seconds < first_absolute_second;
    field.time = (field.relative_time ? received : Time{}) + Millis(std::llround(seconds * 1000));
  }
  return field;
}

Result<DeviceMessage> read_senml_pack(const nlohmann::json& pack, Time received) {
  DeviceMessage message;
  SenmlBase base;
  for (const auto& record : pack) {
    base = {record.value("bn", base.name), record.value("bu", base.unit), record.value("bt", base.time),
            record.value("bv", base.value)};
    if (base.name.size() + base.unit.size() > max_senml_name_bytes) return bad_input("SenML name too long");
    const double version = record.value("bver", 0.0);
    if (version > senml_version && version != senml_version_with_secondary_units) {
      return bad_input("unknown SenML version");
    }
    for (const auto& item : record.items()) {
      if (item.key().ends_with('_')) return bad_input("SenML extension that must be understood");
    }
    if (record.contains("v") || record.contains("vs")) message.fields.push_back(senml_field(record, base, received));
  }
  return message;
}

}  // namespace

Result<DeviceMessage> parse_senml(std::string_view payload, Time received) {
  const auto pack = PONDWATCH_TRY(parse_payload(payload, true));
  try {
    if (pack.is_array()) return read_senml_pack(pack, received);
  } catch (const nlohmann::json::type_error&) {
    return bad_input("SenML field of the wrong type");
  }
  return bad_input("not a SenML list");
}

}  // namespace pondwatch::sources
