#include "proto/devices/decoder.hpp"

#include <algorithm>
#include <set>

#include "proto/base/strings.hpp"
#include "proto/codec/topics.hpp"
#include "proto/devices/oxygen.hpp"
#include "proto/devices/readings.hpp"

namespace pondwatch {
namespace {

constexpr auto usual_topics = std::to_array<std::pair<SourceFormat, std::string_view>>(
    {{SourceFormat::tasmota, "tele/+/SENSOR"},
     {SourceFormat::esphome, "+/sensor/+/state"},
     {SourceFormat::chirpstack, "application/+/device/+/event/up"},
     {SourceFormat::ttn, "v3/+/devices/+/up"},
     {SourceFormat::zigbee2mqtt, "zigbee2mqtt/+"}});

std::vector<std::string> source_filters(const SourceSettings& settings, const FarmSettings& farm) {
  std::set<std::string> wanted;
  for (const auto& source : settings.entries) wanted.insert(source.topic);
  for (const auto& [format, usual] : usual_topics) {
    // A partial overlap would deliver a pond's messages twice, which matters more than the list of devices.
    const auto clashes = [&usual = usual](std::string_view other) {
      return filters_overlap(usual, other) && !topic_matches(usual, other);
    };
    const auto clashes_with_source = [&](const Source& source) { return clashes(source.topic); };
    if (settings.discover && std::ranges::none_of(settings.entries, clashes_with_source) &&
        !clashes(fmt::format("pondwatch/{}/#", farm.id))) {
      wanted.emplace(usual);
    }
  }
  std::vector<std::string> wide;
  std::ranges::remove_copy_if(wanted, std::back_inserter(wide), valid_topic);
  std::erase_if(wanted, [&](const std::string& filter) {
    return std::ranges::any_of(
        wide, [&](const std::string& other) { return other != filter && topic_matches(other, filter); });
  });
  return {wanted.begin(), wanted.end()};
}

Result<sources::DeviceMessage> read_device_message(const Source& source, std::string_view topic,
                                                   std::string_view payload, Time received) {
  auto message = PONDWATCH_TRY(sources::parse_device_message(source, topic, payload, received));
  if (message.device.empty()) message.device = topic;
  // Such a name marks a person, who is never reported silent.
  if (message.device.starts_with(hand_sensor)) message.device.insert(0, "device:");
  return message;
}

std::optional<HeardDevice> describe_unassigned(std::string_view topic, std::string_view payload, Time received) {
  const auto* usual =
      std::ranges::find_if(usual_topics, [&](const auto& entry) { return topic_matches(entry.second, topic); });
  if (usual == usual_topics.end()) return std::nullopt;
  // Its water is not known, so its oxygen is shown as it is sent.
  const Source source{.format = usual->first, .compensated = {true, true, true}};
  const auto message = read_device_message(source, topic, payload, received).value_or(sources::DeviceMessage{});
  const auto found = sources::interpret(message.fields, source, {.received = received});
  // Homes and offices are full of these two, so only the ones that seem to measure water are listed.
  const bool common = source.format == SourceFormat::esphome || source.format == SourceFormat::zigbee2mqtt;
  if (common && std::ranges::count(found.given.items, true) == 0) return std::nullopt;

  HeardDevice device{printable(topic, 200), source.format, printable(message.device), {}, received};
  for (const auto& reading : found.readings) {
    for (const auto quantity : measured_quantities) {
      if (reading.values[quantity]) device.values[quantity] = reading.values[quantity];
    }
  }
  return device;
}

}  // namespace

bool Sighting::gives_any() const { return std::ranges::count(given.items, true) > 0; }

std::string Sighting::unread_names() const {
  std::string names;
  for (const auto& field : unread) names += (names.empty() ? "" : ", ") + field.name;
  return printable(names, 400);
}

SourceDecoder::SourceDecoder(const SourceSettings& settings, const FarmSettings& farm)
    : filters_(source_filters(settings, farm)) {
  for (const auto& source : settings.entries) {
    Entry entry{source, exact_.size() + wildcards_.size()};
    if (valid_topic(source.topic)) {
      exact_.emplace(source.topic, std::move(entry));
    } else {
      wildcards_.push_back(std::move(entry));
    }
  }
}

std::vector<std::string> SourceDecoder::discovery_filters() {
  std::vector<std::string> filters;
  for (const auto& entry : usual_topics) filters.emplace_back(entry.second);
  return filters;
}

std::vector<const SourceDecoder::Entry*> SourceDecoder::entries_for(std::string_view topic) const {
  std::vector<const Entry*> entries;
  for (auto [entry, end] = exact_.equal_range(topic); entry != end; ++entry) entries.push_back(&entry->second);
  for (const auto& entry : wildcards_) {
    if (topic_matches(entry.source.topic, topic) && sources::carries_values(entry.source.format, topic))
      entries.push_back(&entry);
  }
  return entries;
}

SourceOutcome SourceDecoder::decode(std::string_view topic, std::string_view payload, bool retained, Now received,
                                    const Latest& latest) const {
  SourceOutcome outcome;
  const auto entries = entries_for(topic);
  if (entries.empty()) outcome.unassigned = describe_unassigned(topic, payload, received.wall);
  for (const auto* entry : entries) {
    const auto& source = entry->source;
    const auto message = read_device_message(source, topic, payload, received.wall);
    if (!message) {
      outcome.refusals.push_back({source.pond, message.error().message});
      outcome.sightings.push_back({entry->place});
      continue;
    }
    const bool one_topic = source.topic == topic;
    auto sensor = !source.sensor ? message->device
                  : one_topic    ? *source.sensor
                                 : *source.sensor + '/' + message->device;
    const sources::Circumstances when{std::move(sensor), retained, received.wall, latest(source.pond)};

    auto found = sources::interpret(message->fields, source, when);
    Sighting sighting{entry->place, found.given, std::move(found.unread)};
    sighting.left_over = retained && found.readings.empty() && sighting.gives_any();
    // A wildcard also matches heaters, plugs, uptimes and the like, so only a source's own topic has to hold values.
    if (one_topic && !message->routine && !sighting.gives_any()) {
      outcome.refusals.push_back(
          {source.pond, "no known quantity; name its field in [[sources]]", sighting.unread_names()});
    }
    if (!message->routine || sighting.gives_any()) outcome.sightings.push_back(std::move(sighting));
    for (auto& reading : found.readings) outcome.readings.push_back({source.pond, std::move(reading)});
  }
  return outcome;
}

bool HeardDevices::note(HeardDevice device) {
  const bool known = std::erase_if(devices_, [&](const HeardDevice& other) { return other.topic == device.topic; }) > 0;
  if (devices_.size() == limit) devices_.erase(devices_.begin());
  devices_.push_back(std::move(device));
  return !known;
}

}  // namespace pondwatch
