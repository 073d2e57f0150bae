#include "proto/mqtt/outbox.hpp"

#include <utility>

#include "proto/system/log.hpp"

namespace pondwatch {

Outgoing Outbox::prepare(std::string topic, std::string payload, std::optional<Time> expires) {
  return {++last_id_, std::move(topic), std::move(payload), expires};
}

void Outbox::add(Outgoing message, std::string subject) {
  if (const auto older = unsent_by_subject_.find(subject); older != unsent_by_subject_.end()) {
    entries_.at(older->second).message.payload = std::move(message.payload);
    return;
  }
  if (entries_.size() >= limits_.waiting) finish(entries_.begin()->first);
  const auto id = message.id;
  last_id_ = std::max(last_id_, id);
  unsent_.insert(id);
  if (!subject.empty()) unsent_by_subject_[subject] = id;
  entries_.emplace(id, Entry{std::move(message), std::move(subject)});
}

void Outbox::send(const Publish& publish, Time now) {
  while (!unsent_.empty() && unconfirmed() < limits_.unconfirmed) {
    const auto id = *unsent_.begin();
    auto& [message, subject, attempts] = entries_.at(id);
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
    unsent_by_subject_.erase(subject);
    subject.clear();
  }
}

std::vector<std::int64_t> Outbox::settle() {
  std::unique_lock lock(answers_->mutex);
  const auto answered = std::exchange(answers_->list, {});
  lock.unlock();
  for (const auto& [id, confirmed] : answered) {
    const auto found = entries_.find(id);
    if (found == entries_.end()) continue;
    const auto& [message, subject, attempts] = found->second;
    if (!confirmed && attempts < limits_.attempts) {
      unsent_.insert(id);
      continue;
    }
    if (!confirmed && attempts > 1) log::error("the broker keeps refusing {}; check its access list", message.topic);
    finish(id);
  }
  return std::exchange(finished_, {});
}

void Outbox::finish(std::int64_t id) {
  unsent_by_subject_.erase(entries_.at(id).subject);
  entries_.erase(id);
  unsent_.erase(id);
  finished_.push_back(id);
}

}  // namespace pondwatch
