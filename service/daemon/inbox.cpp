#include "service/daemon/inbox.hpp"

#include <algorithm>
#include <utility>

namespace pondwatch {

Result<> Inbox::recover(std::int64_t after_ticket, std::int64_t last_stored,
                        const std::function<void(const store::Arrival&)>& visit) {
  ticket_ = std::max(last_stored, journal_.last_ticket());
  return journal_.each_after(after_ticket, visit);
}

void Inbox::post(Delivery delivery, bool write_down) {
  constexpr std::size_t most_messages = 2000;
  constexpr std::size_t most_bytes = 1 << 20;
  std::unique_lock lock(mutex_);
  // The dashboard's few threads never wait here, as a reload has the loop waiting for them.
  if (!delivery.receipt) {
    emptied_.wait(lock, [&] { return closed_ || (queue_.size() < most_messages && bytes_ < most_bytes); });
  }
  if (write_down) {
    delivery.arrival.ticket = ++ticket_;
    journal_.append(delivery.arrival);  // On a full disk the alarms still need it; the store reports the disk.
  }
  bytes_ += delivery.arrival.payload.size() + delivery.arrival.topic.size();
  queue_.push_back(std::move(delivery));
  lock.unlock();
  filled_.notify_one();
}

void Inbox::wake() {
  const std::lock_guard lock(mutex_);
  woken_ = true;
  filled_.notify_one();
}

std::deque<Delivery> Inbox::take(std::chrono::microseconds patience) {
  std::unique_lock lock(mutex_);
  filled_.wait_for(lock, patience, [&] { return woken_ || !queue_.empty(); });
  woken_ = false;
  bytes_ = 0;
  emptied_.notify_all();
  return std::exchange(queue_, {});
}

void Inbox::release(std::int64_t ticket) {
  const std::lock_guard lock(mutex_);
  journal_.release(ticket);
}

void Inbox::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  emptied_.notify_all();
}

void Inbox::seal() {
  const std::lock_guard lock(mutex_);
  journal_.seal();
}

}  // namespace pondwatch
