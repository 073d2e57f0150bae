#include "proto/devices/settings.hpp"

#include <algorithm>

#include "proto/base/strings.hpp"
#include "proto/codec/messages.hpp"
#include "proto/codec/topics.hpp"

namespace pondwatch {
namespace {

constexpr std::array<std::string_view, 7> source_format_names{"tasmota", "esphome",     "chirpstack", "ttn",
                                                              "senml",   "zigbee2mqtt", "json"};
constexpr std::size_t most_wildcard_sources = 1000;  // Each is compared with every message.

SourceMapping read_source_mapping(const Section& section, Quantity quantity) {
  SourceMapping mapping{false, section.text("from"), std::nullopt, section.number("scale", 1e-9, 1e9).value_or(1)};
  const auto unit = section.text("unit");
  if (unit) mapping.unit = sources::parse_unit(quantity, *unit);
  const bool needs_unit = unit || (mapping.from && quantity == Quantity::oxygen);
  if (needs_unit && !mapping.unit)
    section.reject("unit", fmt::format("must be given as {}", sources::unit_choices(quantity)));
  return mapping;
}

Source read_source(const Section& section, const FarmSettings& farm) {
  Source source{read_pond_id(section, farm), section.required_text("topic")};
  if (!valid_filter(source.topic)) {
    section.reject("topic", "must be an MQTT topic, in which + and a final # each stand for whole levels");
  } else if (filters_overlap(source.topic, fmt::format("pondwatch/{}/#", farm.id))) {
    section.reject("topic", "must not match pondwatch's own topics");
  }
  if (!section.has("format")) section.reject("format", "is required");
  source.format = static_cast<SourceFormat>(section.choice("format", source_format_names).value_or(0));
  source.sensor = section.text("sensor");
  if (source.sensor && (!valid_id(*source.sensor) || source.sensor->starts_with(hand_sensor))) {
    section.reject("sensor",
                   "must be 1 to 64 bytes without /, + or #, and not start with \"hand\", which marks hand readings");
  }
  source.time = section.text("time");
  if (source.time && source.format != SourceFormat::json) section.reject("time", "is only for the format \"json\"");
  source.compensated = read_compensation(section);

  for (const auto quantity : measured_quantities) {
    source.mappings[quantity] = read_source_mapping(section.table(name(quantity)), quantity);
  }
  for (const auto& word : section.texts("ignore").value_or(std::vector<std::string>{})) {
    if (const auto quantity = parse_quantity(word)) {
      source.mappings[*quantity].ignored = true;
    } else {
      section.reject("ignore", fmt::format("\"{}\" is not a quantity such as temperature_c", printable(word)));
    }
  }
  return source;
}

}  // namespace

std::string_view name(SourceFormat format) { return source_format_names.at(static_cast<std::size_t>(format)); }

SourceSettings read_source_settings(const Section& root, const FarmSettings& farm) {
  SourceSettings settings;
  std::size_t with_wildcards = 0;
  for (const auto& section : root.tables("sources")) {
    const auto& source = settings.entries.emplace_back(read_source(section, farm));
    if (!valid_topic(source.topic) && ++with_wildcards > most_wildcard_sources) {
      section.reject("topic", fmt::format("at most {} sources may have + or # in their topic", most_wildcard_sources));
    }
  }
  settings.discover = root.table("mqtt").flag("discover_devices").value_or(true);
  return settings;
}

}  // namespace pondwatch
