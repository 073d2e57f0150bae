#include "proto/mqtt/former_session.hpp"

#include <atomic>
#include <thread>

#include "proto/mqtt/connection.hpp"

namespace pondwatch {

void end_former_session(const MqttSettings& settings, const MqttOptions& options,
                        const std::vector<std::string>& filters, const std::function<bool()>& give_up) {
  // MQTT does not say when a queue is empty, so a pause has to.
  constexpr auto pause_at_the_end = 1s;
  constexpr auto longest_queue = 30s;

  std::atomic<std::size_t> steps = 0;  // Odd while a message is being handled.
  auto last_visit = options;
  last_visit.will.reset();
  last_visit.on_message = [&](std::string_view topic, std::string_view payload, bool retained) {
    ++steps;
    if (options.on_message) options.on_message(topic, payload, retained);
    ++steps;
  };
  MqttConnection connection(settings, last_visit, {[](std::size_t, bool) {}, [] {}},
                            {.client_id = options.client_id, .ends_with_connection = true});
  if (!connection.connect(give_up)) return;
  if (connection.resumed()) {
    for (const auto& filter : filters) connection.unsubscribe(filter);
    for (auto waited = 0s; waited < longest_queue && !give_up(); waited += pause_at_the_end) {
      const std::size_t before = steps;
      std::this_thread::sleep_for(pause_at_the_end);
      if (steps == before && before % 2 == 0) break;
    }
  }
  connection.disconnect();
}

}  // namespace pondwatch
