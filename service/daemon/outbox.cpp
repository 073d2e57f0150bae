#include "service/daemon/outbox.hpp"

#include <utility>

#include "proto/system/log.hpp"

namespace pondwatch {

Outbox::Outbox(std::vector<store::Outgoing> stored) {
  for (auto& message : stored) {
    last_id_ = std::max(last_id_, message.id);
    add(std::move(message));
  }
}

store::Outgoing Outbox::prepare(std::string topic, std::string payload, std::optional<Time> expires) {
  return {++last_id_, std::move(topic), std::move(payload), expires};
}

void Outbox::add(store::Outgoing message) {
  constexpr std::size_t most_waiting = 50000;
  if (entries_.size() >= most_waiting) finish(entries_.begin()->first);
  const auto id = message.id;
  unsent_.insert(id);
  entries_.emplace(id, Entry{std::move(message)});
}

void Outbox::send(const Publish& publish, Time now) {
  while (!unsent_.empty()) {
    const auto id = *unsent_.begin();
    auto& [message, attempts] = entries_.at(id);
    if (message.expires && *message.expires <= now) {
      finish(id);
      continue;
    }
    const auto answer = [id, answers = answers_](bool confirmed) {
      const std::lock_guard lock(answers->mutex);
      answers->list.emplace_back(id, confirmed);
    };
    const auto expiry = message.expires ? std::optional(*message.expires - now) : std::nullopt;
    if (!publish({message.topic, message.payload, false, expiry}, answer)) return;
    ++attempts;
    unsent_.erase(id);
  }
}

std::vector<std::int64_t> Outbox::settle() {
  constexpr int most_attempts = 10;  // Each one over a working connection, so the broker must be refusing it.
  std::unique_lock lock(answers_->mutex);
  const auto answered = std::exchange(answers_->list, {});
  lock.unlock();
  for (const auto& [id, confirmed] : answered) {
    const auto found = entries_.find(id);
    if (found == entries_.end()) continue;
    if (!confirmed && found->second.attempts < most_attempts) {
      unsent_.insert(id);
      continue;
    }
    if (!confirmed) log::error("the broker keeps refusing {}; check its access list", found->second.message.topic);
    finish(id);
  }
  return std::exchange(finished_, {});
}

void Outbox::finish(std::int64_t id) {
  entries_.erase(id);
  unsent_.erase(id);
  finished_.push_back(id);
}

}  // namespace pondwatch
