#include "proto/mqtt/request.hpp"

#include <condition_variable>
#include <mutex>

namespace pondwatch {

Result<std::optional<MqttMessage>> mqtt_request(const MqttSettings& settings, const MqttRequest& request) {
  std::mutex mutex;
  std::condition_variable changed;
  std::optional<MqttMessage> reply;
  std::optional<bool> confirmed;

  MqttOptions options;
  options.role = request.role;
  options.quiet = true;
  if (!request.reply_filter.empty()) options.subscriptions = {request.reply_filter};
  options.on_message = [&](std::string_view topic, std::string_view payload, bool retained) {
    if (request.is_reply && !request.is_reply(payload)) return;
    const std::lock_guard lock(mutex);
    if (!reply) reply = MqttMessage{std::string(topic), std::string(payload), retained};
    changed.notify_all();
  };
  const auto on_delivered = [&](bool outcome) {
    const std::lock_guard lock(mutex);
    confirmed = outcome;
    changed.notify_all();
  };

  MqttClient client(settings, std::move(options));
  PONDWATCH_TRY(client.connected());
  if (request.message && !client.publish(*request.message, on_delivered)) on_delivered(false);

  std::unique_lock lock(mutex);
  const bool wants_reply = !request.reply_filter.empty();
  changed.wait_for(lock, request.timeout, [&] {
    const bool refused = confirmed.has_value() && !confirmed.value();
    return reply.has_value() || refused || (confirmed.has_value() && !wants_reply);
  });
  if (!reply && request.message && !confirmed.value_or(false)) {
    return fail("the broker at {} did not take the message on {}", settings.url, request.message->topic);
  }
  return reply;
}

}  // namespace pondwatch
