#include "proto/devices/look_alikes.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "proto/base/strings.hpp"

namespace pondwatch::sources {
namespace {

constexpr auto words_for_other_things = std::to_array<std::string_view>(
    {"air",         "ambient",   "room",    "indoor",   "outdoor",   "outside", "weather",  "forecast", "soil",
     "gas",         "cpu",       "chip",    "core",     "board",     "esp32",   "internal", "device",   "system",
     "case",        "battery",   "heater",  "cooler",   "pump",      "valve",   "relay",    "switch",   "state",
     "status",      "alarm",     "error",   "setpoint", "target",    "min",     "max",      "limit",    "threshold",
     "offset",      "slope",     "config",  "settings", "voltage",   "mv",      "raw",      "adc",      "cal",
     "calibration", "unit",      "flag",    "not",      "alarms",    "alert",   "alerts",   "errors",   "schedule",
     "schedules",   "setpoints", "targets", "limits",   "thresholds"});
// Oxygen is measured in water wherever that stands, and whatever the object around it is called.
constexpr auto words_that_leave_oxygen_in_doubt =
    std::to_array<std::string_view>({"room", "indoor", "outdoor", "outside", "device", "system", "state", "status"});
constexpr auto words_for_oxygen_units = std::to_array<std::string_view>({"mg", "mgl", "ppm", "sat", "saturation"});
constexpr auto words_for_humidity = std::to_array<std::string_view>(
    {"humidity", "hum", "humi", "humid", "rh", "dew", "dewpoint", "humedad", "umidade", "湿度", "濕度"});
constexpr auto words_for_air = std::to_array<std::string_view>({"air", "ambient", "room"});
constexpr auto words_for_temperature = std::to_array<std::string_view>({"temp", "temperature"});
constexpr auto words_for_water =
    std::to_array<std::string_view>({"water", "pond", "tank", "pool", "aquarium", "shrimp", "fish", "probe", "rtd",
                                     "ds18b20", "ds18x20", "水温", "水溫"});

// In lower case. A capital after a small letter starts a word, except in "pH".
std::vector<std::string> words_in_name(std::string_view name) {
  std::vector<std::string> words(1);
  char before = ' ';
  for (const char letter : name) {
    const bool capital = letter >= 'A' && letter <= 'Z';
    const bool part_of_word = capital || (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') ||
                              static_cast<unsigned char>(letter) > 127;
    const bool starts_word = capital && before >= 'a' && before <= 'z' && words.back() != "p";
    if ((!part_of_word || starts_word) && !words.back().empty()) words.emplace_back();
    if (part_of_word) words.back() += capital ? static_cast<char>(letter - 'A' + 'a') : letter;
    before = letter;
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

bool has_word_among(std::string_view name, std::span<const std::string_view> wanted) {
  const auto words = words_in_name(name);
  return std::ranges::find_first_of(words, wanted) != words.end();
}

std::optional<Quantity> quantity_of_word(const std::string& word) {
  if (const auto meaning = recognise(word)) return meaning->quantity;
  for (const auto quantity : measured_quantities) {
    if (std::ranges::count(split(facts(quantity).column_aliases, ','), word) > 0) return quantity;
  }
  return std::nullopt;
}

}  // namespace

bool names_something_else(std::string_view name) { return has_word_among(name, words_for_other_things); }

std::optional<Quantity> resembled_quantity(std::string_view name) {
  std::optional<Quantity> resembled;
  bool only_oxygen = false;
  for (const auto& word : words_in_name(name)) {
    if (names_something_else(word)) {
      if (!has_word_among(word, words_that_leave_oxygen_in_doubt)) return std::nullopt;
      only_oxygen = true;
    }
    // Without a unit, DO1 is a controller's digital output.
    const bool numbered_probe =
        word.starts_with("do") && parse_finite(word.substr(2)) && has_word_among(name, words_for_oxygen_units);
    const auto quantity = numbered_probe ? Quantity::oxygen : quantity_of_word(word);
    // "do_temp" is the oxygen probe's thermometer.
    if (quantity && resembled != Quantity::temperature) resembled = quantity;
  }
  const bool says_how_it_is = name.ends_with("state") || name.ends_with("status");
  return only_oxygen && (resembled != Quantity::oxygen || says_how_it_is) ? std::nullopt : resembled;
}

void leave_out_air_temperatures(std::vector<Field>& fields) {
  std::set<std::string_view> with_humidity;
  for (const auto& field : fields) {
    if (field.unit == "%RH" || has_word_among(field.own_name(), words_for_humidity))
      with_humidity.insert(field.group());
  }
  for (const auto& field : fields) {
    if (!with_humidity.contains(field.group())) continue;
    const auto name = field.own_name();
    if (has_word_among(name, words_for_air) && has_word_among(name, words_for_temperature)) {
      with_humidity.erase(field.group());
    }
  }
  for (auto& field : fields) {
    const bool plain = field.meaning && field.meaning->quantity == Quantity::temperature && !field.meaning->auxiliary;
    if (plain && with_humidity.contains(field.group()) && !has_word_among(field.own_name(), words_for_water)) {
      field.leave_out();
    }
  }
}

}  // namespace pondwatch::sources
