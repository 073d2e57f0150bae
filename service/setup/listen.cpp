#include "service/setup/listen.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>

#include "proto/codec/messages.hpp"
#include "proto/mqtt/client.hpp"
#include "proto/system/clock.hpp"
#include "proto/system/signals.hpp"
#include "service/setup/message_explainer.hpp"

namespace pondwatch::setup {

Result<> listen_to_devices(const Config& config, Millis span, std::ostream& out) {
  constexpr std::size_t most_waiting = 1000;  // More than anyone can read.
  MessageExplainer explainer(config.farm, config.sources);
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<MqttMessage> waiting;
  std::size_t skipped = 0;
  bool interrupted = false;
  const SignalWatcher signals([&] {
    const std::lock_guard lock(mutex);
    interrupted = true;
    changed.notify_all();
  });

  MqttOptions options;
  options.role = MqttRole::daemon;  // No other account may read the devices' topics.
  options.quiet = true;
  options.subscriptions = explainer.filters();
  options.on_message = [&](std::string_view topic, std::string_view payload, bool retained) {
    const std::lock_guard lock(mutex);
    if (waiting.size() < most_waiting) {
      waiting.push_back({std::string(topic), std::string(payload.substr(0, max_payload_bytes + 1)), retained});
    } else {
      ++skipped;
    }
    changed.notify_all();
  };
  const MqttClient client(config.mqtt, std::move(options));
  PONDWATCH_TRY(client.connected());
  out << fmt::format("Listening on {} for {} s. Nothing is published or stored; Ctrl-C ends it.\n", config.mqtt.url,
                     span / 1s)
      << std::flush;

  const Clock clock;
  const auto end = std::chrono::steady_clock::now() + span;
  for (bool over = false; !over;) {
    std::unique_lock lock(mutex);
    changed.wait_until(lock, end, [&] { return interrupted || !waiting.empty(); });
    over = interrupted || std::chrono::steady_clock::now() >= end;
    const auto messages = std::exchange(waiting, {});
    const auto not_shown = std::exchange(skipped, 0);
    lock.unlock();
    for (const auto& message : messages) {
      out << explainer.explain(message.topic, message.payload, message.retained, clock.now()) << std::flush;
    }
    if (not_shown > 0) out << fmt::format("{} more messages came too fast to be shown.\n", not_shown);
  }
  out << explainer.summary();
  if (client.connections_lost() > 0) return fail("the connection to the broker was lost, so messages may be missing");
  return {};
}

}  // namespace pondwatch::setup
