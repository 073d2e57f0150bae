#include "service/cli/operator_input.hpp"

#include <cstdlib>
#include <iostream>

#include "proto/base/strings.hpp"
#include "proto/codec/messages.hpp"
#include "proto/mqtt/request.hpp"

namespace pondwatch {

Result<Time> parse_typed_time(std::string_view text, const Zone& zone) {
  if (const auto exact = parse_rfc3339(text)) return *exact;
  for (const auto* rest : {"Z", ":00Z", " 00:00:00Z"}) {
    if (const auto local = parse_rfc3339(std::string(text) + rest)) {
      return zone.to_utc(LocalTime{local->time_since_epoch()});
    }
  }
  return bad_input(R"("{}" is not a time; write it as 2026-03-01 or "2026-03-01 06:00")", printable(text));
}

std::string login_name() {
  for (const auto* variable : {"SUDO_USER", "USER", "LOGNAME"}) {
    if (const char* value = std::getenv(variable); value != nullptr && *value != '\0') return value;
  }
  return "operator";
}

Result<> send_and_report(const Config& config, std::string_view pond, Channel channel, const std::string& payload) {
  const auto id = message_id(payload);
  MqttRequest request;
  request.message = MqttMessage{pond_topic(config.farm.id, pond, channel), payload};
  request.reply_filter = pond_topic(config.farm.id, pond, Channel::receipt);
  request.is_reply = [&](std::string_view reply) { return message_id(reply) == id; };
  const auto reply = PONDWATCH_TRY(mqtt_request(config.mqtt, request));
  if (!reply) {
    return fail(
        "the daemon did not answer about \"{}\". The broker may hold the message until the daemon is back; to be "
        "sure, send it again under the same id, which cannot count twice",
        id);
  }
  const auto receipt = PONDWATCH_TRY(decode_receipt(reply->payload));
  const auto message = printable(receipt.message, 2000);
  if (receipt.verdict == Verdict::refused) return bad_input("refused: {}", message);
  std::cout << name(receipt.verdict) << ' ' << id << (message.empty() ? "" : ": ") << message << '\n';
  return {};
}

}  // namespace pondwatch
