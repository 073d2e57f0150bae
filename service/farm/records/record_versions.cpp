#include "service/farm/records/record_versions.hpp"

#include <algorithm>

namespace pondwatch::feeding {

RecordVersions::RecordVersions(std::span<const StoredRecord> records) {
  lines_.reserve(records.size());
  for (const auto& stored : records) add(stored);
}

std::size_t RecordVersions::entry_of(const Record& record) const {
  const auto corrected = record.corrects ? find(*record.corrects) : std::nullopt;
  return corrected ? corrected->number : entries_;
}

void RecordVersions::add(const StoredRecord& stored) {
  if (stored.verdict != Verdict::accepted && stored.verdict != Verdict::questioned) return;
  Line line{entry_of(stored.record), stored};
  if (line.entry == entries_) {
    ++entries_;
  } else {
    replace_versions(line.entry, stored);
  }
  if (body_as<record::Retract>(stored) != nullptr) return;
  // Doubling would leave half of every pond's memory unused.
  if (lines_.size() == lines_.capacity()) lines_.reserve(lines_.size() + lines_.size() / 8 + 1);
  const auto position = std::ranges::upper_bound(lines_, line.place(), {}, &Line::place);
  lines_.insert(position, std::move(line));
}

void RecordVersions::replace_versions(std::size_t entry, const StoredRecord& newer) {
  // Neither a doubtful correction nor its retraction touches the version in force.
  const auto is_retracted_question = [&](const Line& line) {
    return line.questioned() && line.stored.record.id == newer.record.corrects;
  };
  const bool only_question =
      newer.verdict == Verdict::questioned ||
      (body_as<record::Retract>(newer) != nullptr && std::ranges::any_of(lines_, is_retracted_question));
  std::erase_if(lines_, [&](const Line& line) {
    if (line.entry != entry || (only_question && !line.questioned())) return false;
    replaced_[line.stored.record.id] = line.as_entry();
    return true;
  });
}

void RecordVersions::forget(const std::function<bool(const StoredRecord&)>& unneeded) {
  // Decided before any line moves, as the caller may tell records apart by their address.
  std::vector<Line*> needed;
  for (auto& line : lines_) {
    if (!unneeded(line.stored)) needed.push_back(&line);
  }
  std::vector<Line> kept;
  kept.reserve(needed.size());
  for (auto* line : needed) kept.push_back(std::move(*line));
  lines_ = std::move(kept);
  replaced_.clear();
}

std::optional<RecordVersions::Entry> RecordVersions::find(std::string_view id) const {
  const auto line =
      std::find_if(lines_.rbegin(), lines_.rend(), [&](const Line& l) { return l.stored.record.id == id; });
  if (line != lines_.rend()) return line->as_entry();
  const auto replaced = replaced_.find(id);
  return replaced == replaced_.end() ? std::nullopt : std::optional(replaced->second);
}

Records RecordVersions::live_versions(const Entry& entry) const {
  Records records;
  for (const auto& line : lines_) {
    if (line.entry == entry.number) records.push_back(&line.stored);
  }
  return records;
}

Records RecordVersions::in_force() const {
  Records records;
  for (const auto& line : lines_) {
    if (!line.questioned()) records.push_back(&line.stored);
  }
  return records;
}

Records RecordVersions::in_force_before(const StoredRecord& candidate) const {
  const std::pair place{time_of(candidate), entry_of(candidate.record)};
  Records records;
  for (const auto& line : lines_) {
    if (!line.questioned() && line.entry != place.second && line.place() < place) records.push_back(&line.stored);
  }
  return records;
}

Records RecordVersions::questioned() const {
  Records records;
  for (const auto& line : lines_) {
    if (line.questioned()) records.push_back(&line.stored);
  }
  return records;
}

}  // namespace pondwatch::feeding
