#pragma once

#include <algorithm>
#include <string_view>

#include "proto/codec/messages.hpp"
#include "proto/codec/topics.hpp"
#include "proto/devices/decoder.hpp"

// What has to hold for any input at all. The fuzzers and the seeded tests share these.
namespace pondwatch::test {

inline bool is_sound_reading(const Reading& reading) {
  const auto fine = [&](Quantity quantity) {
    return !reading.values[quantity] || possible(quantity, *reading.values[quantity]);
  };
  const auto again = decode_reading(encode(reading));
  return std::ranges::all_of(all_quantities, fine) && reading.sensor.size() <= max_name_bytes && again &&
         *again == reading;
}

inline bool telemetry_holds(std::string_view payload) {
  const auto reading = decode_reading(payload);
  return reading ? is_sound_reading(*reading) : reading.error().bad_input;
}

// Whatever is accepted can be stored and read back.
template <class Message>
bool survives_storage(Result<Message> (*decode)(std::string_view), std::string_view payload) {
  const auto message = decode(payload);
  if (!message) return message.error().bad_input;
  const auto text = encode(*message);
  const auto again = decode(text);
  if (text.size() > max_payload_bytes) return true;
  return again && (std::is_same_v<Message, State> || *again == *message);
}

inline bool strict_messages_hold(std::string_view payload) {
  return survives_storage(decode_record, payload) && survives_storage(decode_alert, payload) &&
         survives_storage(decode_alert_ack, payload) && survives_storage(decode_feed_command, payload) &&
         survives_storage(decode_feed_result, payload) && survives_storage(decode_telemetry_ack, payload) &&
         survives_storage(decode_receipt, payload) && survives_storage(decode_state, payload) &&
         survives_storage(decode_status, payload);
}

inline bool topics_hold(std::string_view one, std::string_view other) {
  const auto parts = parse_topic(one);
  if (parts && pond_topic(parts->farm, parts->pond, parts->channel) != one) return false;
  if (!valid_filter(one) || !valid_filter(other)) return true;
  const bool overlap = filters_overlap(one, other);
  return topic_matches(one, one) && overlap == filters_overlap(other, one) && (overlap || !topic_matches(one, other));
}

inline bool source_holds(SourceFormat format, std::string_view payload) {
  constexpr std::string_view topic = "node/sensor/water_ph/state";
  const SourceDecoder decoder({{Source{"p1", std::string(topic), format}}, false}, {});
  const auto decode = [&](bool retained) {
    return decoder.decode(topic, payload, retained, {from_epoch_ms(1777876260000)},
                          [](std::string_view /*pond*/) { return Surroundings{.salinity_guessed = true}; });
  };
  const auto live = decode(false);
  return live == decode(false) &&
         std::ranges::all_of(live.readings, [](const auto& entry) { return is_sound_reading(entry.reading); }) &&
         std::ranges::all_of(decode(true).readings, [](const auto& entry) { return entry.reading.time.has_value(); });
}

}  // namespace pondwatch::test
