#include "service/reports/record_standing.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "service/farm/records/crop_timeline.hpp"

namespace pondwatch {
namespace {

bool is_retraction(const StoredRecord& stored) { return feeding::body_as<record::Retract>(stored) != nullptr; }

// Replays the records, and notes which versions each one pushes out.
class StandingReplay {
 public:
  explicit StandingReplay(std::span<const StoredRecord> records) {
    list_.reserve(records.size());  // The maps point into it.
    for (const auto& stored : records) add(stored);
  }

  void add_later_doubts(const PondContext& context) {
    const feeding::CropTimeline timeline(context, versions_.in_force());
    for (const auto& doubted : timeline.doubted()) {
      auto& listed = *by_id_.at(doubted.record->record.id);
      listed.standing = Standing::questioned;
      listed.question = doubted.question;
    }
  }

  [[nodiscard]] std::vector<ListedRecord> list() const { return list_; }

 private:
  void add(const StoredRecord& stored) {
    const auto standing = stored.verdict == Verdict::questioned ? Standing::questioned : Standing::effective;
    auto& listed = list_.emplace_back(ListedRecord{&stored, standing, stored.question});
    const auto named = by_id_.find(stored.record.corrects.value_or(""));
    const auto entry = stored.record.corrects ? versions_.find(*stored.record.corrects) : std::nullopt;
    versions_.add(stored);
    if (is_retraction(stored) && named != by_id_.end()) listed.withdrew = named->second->stored;
    if (entry && named != by_id_.end()) {
      auto& versions = entries_[entry->number];
      if (versions.empty()) versions.push_back(named->second);
      push_out(versions, versions_.live_versions(*entry), listed);
      versions.push_back(&listed);
    }
    by_id_[stored.record.id] = &listed;
  }

  static void push_out(const std::vector<ListedRecord*>& versions, const feeding::Records& live, ListedRecord& newer) {
    const bool retracts = is_retraction(*newer.stored);
    // Newest first, so that of a version in force and its questioned correction, the former is named as withdrawn.
    for (auto version = versions.rbegin(); version != versions.rend(); ++version) {
      auto& older = **version;
      if (older.standing == Standing::replaced || older.standing == Standing::withdrawn) continue;
      if (is_retraction(*older.stored)) {
        // A correction of what was withdrawn brings the entry back.
        const bool undone = !retracts && newer.standing == Standing::effective && older.withdrew != nullptr &&
                            older.withdrew->verdict == Verdict::accepted;
        if (undone) older.standing = Standing::replaced;
      } else if (std::ranges::none_of(live,
                                      [&](const auto* kept) { return kept->record.id == older.stored->record.id; })) {
        older.standing = retracts ? Standing::withdrawn : Standing::replaced;
        if (retracts) newer.withdrew = older.stored;
      }
    }
  }

  feeding::RecordVersions versions_;
  std::vector<ListedRecord> list_;
  std::map<std::string, ListedRecord*, std::less<>> by_id_;
  std::map<std::size_t, std::vector<ListedRecord*>> entries_;  // Only those that have been corrected or retracted.
};

}  // namespace

std::string_view name(Standing standing) {
  constexpr std::array<std::string_view, 4> names{"effective", "questioned", "replaced", "withdrawn"};
  return names.at(static_cast<std::size_t>(standing));
}

std::vector<ListedRecord> list_records(std::span<const StoredRecord> records, const PondContext* context) {
  StandingReplay replay(records);
  if (context != nullptr) replay.add_later_doubts(*context);
  return replay.list();
}

}  // namespace pondwatch
