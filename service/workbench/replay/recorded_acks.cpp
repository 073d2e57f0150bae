#include "service/workbench/replay/recorded_acks.hpp"

#include <algorithm>

#include "proto/codec/messages.hpp"

namespace pondwatch {
namespace {

// An id is "<pond>-<minute>-<run>-<number>", and only the run differs between two daemons that see the same.
std::string_view before_last_dash(std::string_view text) { return text.substr(0, text.rfind('-')); }
std::string_view pond_and_minute(std::string_view id) { return before_last_dash(before_last_dash(id)); }
std::string_view number_in_run(std::string_view id) { return id.substr(before_last_dash(id).size()); }

}  // namespace

void RecordedAcks::note_replayed(const Alert& alert) {
  if (alert.event == AlertEvent::raised) replayed_.push_back(alert);
}

void RecordedAcks::note_recorded(std::string_view payload) {
  if (const auto alert = decode_alert(payload)) recorded_[alert->id] = *alert;
}

std::string RecordedAcks::translate(std::string payload) const {
  auto ack = decode_alert_ack(payload);
  if (!ack) return payload;
  const auto is_named = [&](const Alert& alert) { return alert.id == ack->id; };
  if (std::any_of(replayed_.rbegin(), replayed_.rend(), is_named)) return payload;
  const auto* alert = recorded_.contains(ack->id) ? by_subject(ack->id) : by_minute(ack->id);
  if (alert == nullptr) return payload;
  ack->id = alert->id;
  return encode(*ack);
}

// This holds under another config too, which raises its alerts at other times.
const Alert* RecordedAcks::by_subject(const std::string& id) const {
  const auto& recorded = recorded_.at(id);
  const auto latest = std::find_if(replayed_.rbegin(), replayed_.rend(), [&](const Alert& alert) {
    return alert.pond == recorded.pond && alert.subject == recorded.subject;
  });
  return latest == replayed_.rend() ? nullptr : &*latest;
}

const Alert* RecordedAcks::by_minute(std::string_view id) const {
  std::vector<const Alert*> candidates;
  for (const auto& alert : replayed_) {
    if (pond_and_minute(alert.id) != pond_and_minute(id)) continue;
    if (number_in_run(alert.id) == number_in_run(id)) return &alert;
    candidates.push_back(&alert);
  }
  return candidates.size() == 1 ? candidates.front() : nullptr;
}

}  // namespace pondwatch
