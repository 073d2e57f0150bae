#include "proto/devices/json_fields.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <span>

#include "proto/base/strings.hpp"
#include "proto/codec/messages.hpp"
#include "proto/devices/look_alikes.hpp"
#include "proto/devices/record_lists.hpp"

namespace pondwatch::sources {
namespace {

using Json = nlohmann::json;

// In lower case, the likeliest first.
constexpr auto time_keys = std::to_array<std::string_view>({"time", "timestamp", "ts", "datetime"});
// Outside a list, these may as well say when a device was made or calibrated.
constexpr auto record_time_keys = std::to_array<std::string_view>(
    {"measured_at", "measuredat", "recorded_at", "created_at", "createdat", "date_time", "epoch", "date", "at", "t"});
constexpr auto probe_keys = std::to_array<std::string_view>(
    {"sensor", "sensor_id", "sensorid", "probe",   "probe_id", "device",   "device_id", "deviceid",
     "serial", "address",   "addr",     "channel", "ch",       "port",     "name",      "label",
     "pond",   "tank",      "cage",     "site",    "location", "position", "zone",      "id"});

// Null if the object has none of them.
const Json* first_member_among(const Json& object, std::span<const std::string_view> keys) {
  if (!object.is_object()) return nullptr;
  const Json* found = nullptr;
  auto best = keys.end();
  for (const auto& item : object.items()) {
    const auto key = std::find(keys.begin(), best, lower(item.key()));
    if (key == best || item.value().is_null() || item.value().is_object()) continue;
    best = key;
    found = &item.value();
  }
  return found;
}

// Which probe a record says that it is from; may be empty.
std::string probe_named_in(const Json& record, bool ids_count_records) {
  if (!record.is_object()) return "";
  std::string name;
  for (const auto& item : record.items()) {
    const auto key = lower(item.key());
    const bool names_probe = std::ranges::count(probe_keys, key) > 0 || (key == "depth" && item.value().is_string());
    if (!names_probe || (key == "id" && ids_count_records) || text_of(item.value()).empty()) continue;
    name += (name.empty() ? "" : " ") + text_of(item.value());
  }
  return printable(name, max_path_bytes);
}

class Flattener {
 public:
  explicit Flattener(std::string_view time_pointer) : time_pointer_(time_pointer) {}

  std::vector<Field> run(const Json& document) {
    add(document, {});
    return std::move(fields_);
  }

 private:
  struct Place {
    std::string path;
    std::string series_path;               // The same without the positions of records.
    std::optional<std::string> in_record;  // The same from the record on, in a series.
    std::string probe;                     // As the record names it.
    std::string time;                      // As written.

    [[nodiscard]] Place below(std::string_view key) const {
      const auto step = pointer_step(key);
      return {path + step, series_path + step, in_record ? std::optional(*in_record + step) : std::nullopt, probe,
              time};
    }
  };
  using Record = ListedRecord;

  void add(const Json& value, Place place) {
    if (place.path.size() > max_path_bytes) return;
    if (value.is_array() && add_series(value, times_in(value, place), place)) return;
    const auto* time = first_member_among(value, time_keys);
    if (time != nullptr && time->is_primitive() && !place.in_record) place.time = text_of(*time);
    const auto unit = text_of(member(value, "unit"));
    for (const auto& item : value.items()) {
      if (fields_.size() > max_fields) return;
      const auto& child = item.value();
      const bool is_column = time != nullptr && time->is_array() && child.is_array() && child.size() == time->size();
      if (is_column && (&child == time || add_series(child, times_of_column(*time), place.below(item.key())))) continue;
      if (child.is_structured()) {
        add(child, place.below(item.key()));
      } else {
        add_scalar(child, place.below(item.key()), unit);
      }
    }
  }

  // Null is how decoders mark a probe that is not fitted.
  void add_scalar(const Json& value, const Place& place, const std::string& unit) {
    if (value.is_null()) return;
    auto& field = fields_.emplace_back(scalar_field(place.path, value));
    field.time = parse_device_time(place.time);
    if (place.in_record) place_in_series(field, place);
    const bool fits = field.meaning && parse_unit(field.meaning->quantity, unit);
    if (fits || place.path.ends_with("/value")) field.unit = unit.substr(0, max_path_bytes);
  }

  void place_in_series(Field& field, const Place& place) {
    field.in_series = true;
    field.aliases = {place.series_path};
    if (!place.in_record->empty()) field.aliases.push_back(*place.in_record);
    field.meaning = recognise(place.series_path);
    // A list may be called anything: "history", or a device's name.
    field.in_unknown_list = !field.meaning;
    if (!field.meaning && !names_something_else(place.series_path)) field.meaning = recognise(*place.in_record);
    field.probe = place.series_path + (place.probe.empty() ? "" : pointer_step(place.probe));
    // One probe does not measure twice at once, so a second value for that time is another probe's.
    const int values_at_that_time = ++values_at_[{field.probe, place.time}];
    if (values_at_that_time > 1) field.probe += fmt::format("/{}", values_at_that_time);
  }

  // False if no record has a time, and then the list holds several probes.
  bool add_series(const Json& list, std::vector<Record> records, const Place& place) {
    if (std::ranges::all_of(records, [](const Record& record) { return record.time.empty(); })) return false;
    sort_newest_first(records);
    const bool counted = ids_count_records(records);
    for (auto& [position, time, id] : records) {
      if (fields_.size() > max_fields) break;
      const auto& record = list[position];
      const Place inside{fmt::format("{}/{}", place.path, position), place.series_path, "",
                         probe_named_in(record, counted), std::move(time)};
      if (record.is_structured()) {
        add(record, inside);
      } else {
        add_scalar(record, inside, "");
      }
    }
    return true;
  }

  [[nodiscard]] std::vector<Record> times_in(const Json& list, const Place& place) const {
    std::vector<Record> records;
    for (const auto& record : list) {
      records.push_back({records.size(), time_of_record(record, place), text_of(member(record, "id"))});
    }
    return records;
  }

  static std::vector<Record> times_of_column(const Json& times) {
    std::vector<Record> records;
    for (const auto& time : times) records.push_back({records.size(), text_of(time)});
    return records;
  }

  [[nodiscard]] std::string time_of_record(const Json& record, const Place& list) const {
    auto pointer = time_pointer_;
    if (pointer.starts_with(list.series_path + '/')) pointer.remove_prefix(list.series_path.size());
    const auto* time = &record;
    for (const auto key : split(pointer, '/')) {
      if (!key.empty()) time = &member(*time, key);
    }
    if (time == &record || time->is_null()) time = first_member_among(record, time_keys);
    if (time == nullptr) {
      // "t" is a temperature as often as a time.
      time = first_member_among(record, record_time_keys);
      if (time != nullptr && time->is_number() && !parse_device_time(text_of(*time))) return "";
    }
    return time == nullptr ? "" : text_of(*time);
  }

  std::string_view time_pointer_;
  std::vector<Field> fields_;
  std::map<std::pair<std::string, std::string>, int> values_at_;  // By probe and time.
};

}  // namespace

Result<Json> parse_structured(std::string_view payload) {
  auto document = PONDWATCH_TRY(parse_payload(payload, true));
  if (!document.is_structured()) return bad_input("not a JSON object");
  return document;
}

const Json& member(const Json& value, std::string_view key) {
  static const Json missing;
  const auto found = value.find(key);
  return found == value.end() ? missing : *found;
}

std::string text_of(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  auto text = value.is_number() ? value.dump() : "";
  if (text.ends_with(".0")) text.resize(text.size() - 2);
  return text;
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

std::vector<Field> flatten(const Json& document, std::string_view time_pointer) {
  return Flattener(time_pointer).run(document);
}

void stamp(DeviceMessage& message, const Json& time) {
  const auto parsed = parse_device_time(text_of(time));
  for (auto& field : message.fields) {
    if (!field.in_series) field.time = parsed;
  }
}

}  // namespace pondwatch::sources
