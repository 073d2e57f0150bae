#include "service/daemon/ack_queue.hpp"

#include "proto/codec/messages.hpp"
#include "proto/codec/topics.hpp"

namespace pondwatch {

void AckQueue::add(store::PondAck ack) {
  Key key{std::move(ack.pond), ack.ack.sensor, ack.ack.boot, ack.ack.stored.front().first};
  const auto [entry, added] = waiting_.insert_or_assign(std::move(key), std::move(ack.ack));
  if (added) order_.push_back(entry);
}

// One that is lost on the way is not repeated: the sensor sends its readings again, and so earns another.
void AckQueue::send(const Publish& publish, std::string_view farm) {
  constexpr int most_unconfirmed = 200;
  for (; !order_.empty() && *unconfirmed_ < most_unconfirmed; order_.pop_front()) {
    const auto& [key, ack] = *order_.front();
    const auto answered = [unconfirmed = unconfirmed_](bool /*confirmed*/) { --*unconfirmed; };
    if (!publish({pond_topic(farm, std::get<0>(key), Channel::telemetry_ack), encode(ack)}, answered)) return;
    ++*unconfirmed_;
    waiting_.erase(order_.front());
  }
}

}  // namespace pondwatch
