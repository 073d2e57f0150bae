#include "service/daemon/record_queue.hpp"

namespace pondwatch {

void RecordQueue::add(const std::string& pond, Delivery delivery) {
  bytes_ += sizeof delivery + delivery.arrival.payload.size();
  waiting_[pond].push_back(std::move(delivery));
}

Delivery RecordQueue::take() {
  auto next = waiting_.upper_bound(last_served_);
  if (next == waiting_.end()) next = waiting_.begin();
  last_served_ = next->first;
  auto delivery = std::move(next->second.front());
  next->second.pop_front();
  if (next->second.empty()) waiting_.erase(next);
  bytes_ -= sizeof delivery + delivery.arrival.payload.size();
  return delivery;
}

std::optional<std::int64_t> RecordQueue::first_ticket() const {
  std::optional<std::int64_t> first;
  for (const auto& [pond, deliveries] : waiting_) {
    const auto ticket = deliveries.front().arrival.ticket;
    if (ticket != 0) first = std::min(ticket, first.value_or(ticket));
  }
  return first;
}

}  // namespace pondwatch
