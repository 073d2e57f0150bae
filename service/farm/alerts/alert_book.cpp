#include "service/farm/alerts/alert_book.hpp"

#include <algorithm>

namespace pondwatch {

void AlertBook::set(const Condition& condition, Time now, bool restate) {
  const auto found = std::ranges::find(open_, condition.subject, &Alert::subject);
  if (found == open_.end()) {
    if (condition.level <= Level::none) return;
    auto& alert = open_.emplace_back(Alert{
        .id = fmt::format("{}-{}-{}{}", pond_, Zone().format(now, "%y%m%d%H%M"), context_.run_mark, ++raised_),
        .pond = pond_,
        .subject = condition.subject,
        .since = now,
        .level = condition.level,
        .worst = condition.level,
        .message = condition.message,
    });
    emit(alert, AlertEvent::raised, now);
    return;
  }
  auto& alert = *found;
  if (condition.level <= Level::none) {
    alert.level = Level::none;
    alert.shelved_until.reset();
    alert.message =
        condition.message.empty() ? context_.texts("alerts.over", {{"message", alert.message}}) : condition.message;
    emit(alert, AlertEvent::cleared, now);
    open_.erase(found);
  } else if (condition.level != alert.level || (restate && condition.message != alert.message)) {
    if (condition.level > alert.level) {
      alert.acknowledged_by.reset();
      alert.shelved_until.reset();
    }
    alert.level = condition.level;
    alert.worst = std::max(alert.worst, condition.level);
    alert.message = condition.message;
    emit(alert, AlertEvent::changed, now);
  }
}

void AlertBook::clear_others(AlertKind kind, std::span<const Subject> standing, Time now) {
  for (auto index = open_.size(); index-- > 0;) {
    const auto& subject = open_[index].subject;
    if (subject.kind == kind && std::ranges::find(standing, subject) == standing.end()) set({subject}, now);
  }
}

bool AlertBook::acknowledge(const AlertAck& ack, Time now) {
  const auto found = std::ranges::find(open_, ack.id, &Alert::id);
  if (found == open_.end()) return false;
  if (found->acknowledged_by && !found->shelved_until && !ack.shelve) return true;  // A repeat.
  found->acknowledged_by = ack.by;
  found->shelved_until = ack.shelve ? std::optional(now + *ack.shelve) : std::nullopt;
  emit(*found, AlertEvent::acknowledged, now);
  return true;
}

void AlertBook::end_expired_shelving(Time now) {
  for (auto& alert : open_) {
    // A clock that was set back must not prolong the silence.
    if (!alert.shelved_until || (now < *alert.shelved_until && now >= alert.time - sample_period)) continue;
    alert.shelved_until.reset();
    alert.acknowledged_by.reset();
    emit(alert, AlertEvent::changed, now);
  }
}

const Alert* AlertBook::find(const Subject& subject) const {
  const auto found = std::ranges::find(open_, subject, &Alert::subject);
  return found == open_.end() ? nullptr : &*found;
}

Level AlertBook::level(const Subject& subject) const {
  const auto* alert = find(subject);
  return alert == nullptr ? Level::none : alert->level;
}

void AlertBook::emit(Alert& alert, AlertEvent event, Time now) {
  alert.event = event;
  alert.time = now;
  context_.effects.alerts.push_back(alert);
}

}  // namespace pondwatch
