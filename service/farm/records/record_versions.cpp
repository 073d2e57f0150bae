#include "service/farm/records/record_versions.hpp"

#include <algorithm>

namespace pondwatch::feeding {

RecordVersions::RecordVersions(std::span<const StoredRecord> records) {
  for (const auto& stored : records) add(stored);
}

RecordVersions RecordVersions::from(Contents contents) {
  RecordVersions versions;
  versions.ids_.insert(contents.replaced.begin(), contents.replaced.end());
  for (auto& [entry, stored] : contents.live) versions.insert(entry, std::move(stored));
  versions.entries_ = contents.entries;
  return versions;
}

RecordVersions::Contents RecordVersions::contents() const {
  Contents contents{.entries = entries_};
  contents.live.reserve(slots_.size());
  for (const auto& group : lines_) {
    for (const auto& [place, stored] : group) contents.live.emplace_back(place.second, stored);
  }
  for (const auto& [id, entry] : ids_) {
    const auto is_named = [&wanted = id](const StoredRecord* stored) { return stored->record.id == wanted; };
    if (std::ranges::none_of(live_versions(entry), is_named)) contents.replaced.emplace_back(id, entry);
  }
  return contents;
}

RecordVersions::Place RecordVersions::place_of(const StoredRecord& candidate) const {
  const auto corrected = candidate.record.corrects ? find(*candidate.record.corrects) : std::nullopt;
  return {time_of(candidate), corrected ? corrected->number : entries_};
}

void RecordVersions::add(const StoredRecord& stored) {
  if (stored.verdict != Verdict::accepted && stored.verdict != Verdict::questioned) return;
  const auto entry = place_of(stored).second;
  if (entry == entries_) ++entries_;
  const bool retracts = body_as<record::Retract>(stored) != nullptr;
  // Neither a doubtful correction nor its retraction touches the version in force.
  const auto* question = in_slot({entry, true});
  const bool retracts_question = retracts && question != nullptr && question->record.id == stored.record.corrects;
  if (stored.verdict == Verdict::accepted && !retracts_question) erase({entry, false});
  erase({entry, true});
  if (!retracts) insert(entry, stored);
}

void RecordVersions::insert(std::size_t entry, StoredRecord stored) {
  const auto time = time_of(stored);
  const auto group = stored.verdict == Verdict::questioned ? Group::questioned
                     : is_crop_record(stored.record.body)  ? Group::crop
                     : is_water_record(stored.record.body) ? Group::water
                                                           : Group::other;
  ids_[stored.record.id] = {entry, time, stored.record.type(), stored.record.corrects.has_value()};
  slots_[{entry, group == Group::questioned}] = {group, time};
  lines_.at(static_cast<std::size_t>(group)).emplace(Place{time, entry}, std::move(stored));
}

void RecordVersions::erase(Slot slot) {
  if (const auto found = slots_.extract(slot)) {
    const auto [group, time] = found.mapped();
    lines_.at(static_cast<std::size_t>(group)).erase({time, slot.first});
  }
}

void RecordVersions::forget(const std::function<bool(const StoredRecord&)>& unneeded) {
  Contents needed{.entries = entries_};
  for (const auto& group : lines_) {
    for (const auto& [place, stored] : group) {
      if (!unneeded(stored)) needed.live.emplace_back(place.second, stored);
    }
  }
  *this = from(std::move(needed));
}

std::optional<RecordVersions::Entry> RecordVersions::find(std::string_view id) const {
  const auto found = ids_.find(id);
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

const StoredRecord* RecordVersions::in_slot(Slot slot) const {
  const auto found = slots_.find(slot);
  if (found == slots_.end()) return nullptr;
  const auto [group, time] = found->second;
  return &lines(group).at({time, slot.first});
}

const StoredRecord* RecordVersions::version_in_force(const Entry& entry) const {
  return in_slot({entry.number, false});
}

Records RecordVersions::live_versions(const Entry& entry) const {
  Records records{in_slot({entry.number, false}), in_slot({entry.number, true})};
  std::erase(records, nullptr);
  if (records.size() == 2 && time_of(*records[1]) < time_of(*records[0])) std::swap(records[0], records[1]);
  return records;
}

Records RecordVersions::of(std::initializer_list<Group> groups) const {
  std::vector<const Lines::value_type*> merged;
  for (const auto group : groups) {
    const auto earlier = std::ssize(merged);
    for (const auto& line : lines(group)) merged.push_back(&line);
    std::ranges::inplace_merge(merged, merged.begin() + earlier, {}, &Lines::value_type::first);
  }
  Records records;
  records.reserve(merged.size());
  for (const auto* line : merged) records.push_back(&line->second);
  return records;
}

}  // namespace pondwatch::feeding
