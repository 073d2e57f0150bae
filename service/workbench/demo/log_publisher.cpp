#include "service/workbench/demo/log_publisher.hpp"

#include "proto/codec/messages.hpp"
#include "proto/codec/topics.hpp"

namespace pondwatch {

void LogPublisher::add(std::string_view pond, std::span<const TimedValues> rows) {
  auto& queue = by_topic_[pond_topic(farm_, pond, Channel::telemetry)];
  queue.insert(queue.end(), rows.begin(), rows.end());
}

void LogPublisher::publish_until(Time now, MqttClient& client) {
  for (auto& [topic, queue] : by_topic_) {
    for (; !queue.empty() && queue.front().time <= now; queue.pop_front()) {
      const Reading reading{.time = queue.front().time, .sensor = sensor_, .values = queue.front().values};
      if (!client.publish({topic, encode(reading)})) return;
      ++published_;
    }
  }
}

std::size_t LogPublisher::waiting() const {
  std::size_t count = 0;
  for (const auto& [topic, queue] : by_topic_) count += queue.size();
  return count;
}

std::chrono::days move_to_start(std::span<TimedValues> rows, Time start) {
  const auto shift = std::chrono::ceil<std::chrono::days>(rows.empty() ? 0ms : start - rows.front().time);
  for (auto& row : rows) row.time += shift;
  return shift;
}

}  // namespace pondwatch
