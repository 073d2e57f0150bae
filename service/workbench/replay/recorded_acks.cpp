#include "service/workbench/replay/recorded_acks.hpp"

#include <vector>

#include "proto/codec/messages.hpp"

namespace pondwatch {
namespace {

// An id is "<pond>-<minute>-<run>-<number>", and only the run differs between two daemons that see the same.
std::string_view before_last_dash(std::string_view text) { return text.substr(0, text.rfind('-')); }
std::string_view pond_and_minute(std::string_view id) { return before_last_dash(before_last_dash(id)); }
std::string_view number_in_run(std::string_view id) { return id.substr(before_last_dash(id).size()); }

}  // namespace

void RecordedAcks::note(std::map<std::string, Lifetime>& alerts, const Alert& alert) {
  auto& lifetime = alerts.try_emplace(alert.id, Lifetime{alert}).first->second;
  if (alert.event == AlertEvent::cleared) lifetime.ended = alert.time;
}

void RecordedAcks::note_recorded(std::string_view payload) {
  if (const auto alert = decode_alert(payload)) note(recorded_, *alert);
}

std::string RecordedAcks::translate(std::string payload) const {
  auto ack = decode_alert_ack(payload);
  if (!ack || replayed_.contains(ack->id)) return payload;
  const auto recorded = recorded_.find(ack->id);
  const auto* alert = recorded != recorded_.end() ? at_the_same_time(recorded->second) : by_minute(ack->id);
  if (alert == nullptr) return payload;
  ack->id = alert->id;
  return encode(*ack);
}

// The latest about the same thing that was open while the recorded one was. Another config raises it at another moment.
const Alert* RecordedAcks::at_the_same_time(const Lifetime& recorded) const {
  const Alert* latest = nullptr;
  for (const auto& [id, lifetime] : replayed_) {
    const auto& alert = lifetime.alert;
    const bool same_thing = alert.pond == recorded.alert.pond && alert.subject == recorded.alert.subject;
    const bool overlaps = alert.since <= recorded.ended && recorded.alert.since <= lifetime.ended;
    if (same_thing && overlaps && (latest == nullptr || alert.since > latest->since)) latest = &alert;
  }
  return latest;
}

const Alert* RecordedAcks::by_minute(std::string_view id) const {
  std::vector<const Alert*> candidates;
  for (const auto& [replayed_id, lifetime] : replayed_) {
    if (pond_and_minute(replayed_id) != pond_and_minute(id)) continue;
    if (number_in_run(replayed_id) == number_in_run(id)) return &lifetime.alert;
    candidates.push_back(&lifetime.alert);
  }
  return candidates.size() == 1 ? candidates.front() : nullptr;
}

}  // namespace pondwatch
