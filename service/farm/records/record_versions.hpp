#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "proto/types/record.hpp"

namespace pondwatch::feeding {

// Views into a RecordVersions, by time. They last until the book changes.
using Records = std::vector<const StoredRecord*>;

inline Time time_of(const StoredRecord& stored) { return stored.record.time.value_or(stored.received); }

template <class Body>
const Body* body_as(const StoredRecord& stored) {
  return std::get_if<Body>(&stored.record.body);
}

template <class... Bodies>
bool is_one_of(const record::Body& body) {
  return (std::holds_alternative<Bodies>(body) || ...);
}

// Resolves corrections and retractions. A record and all that correct it, directly or not, are one entry, of which
// at most one version is in force and one more awaits an answer.
class RecordVersions {
 public:
  struct Entry {
    std::size_t number = 0;  // In order of arrival, which also orders entries of the same time.
    Time time;
    std::string_view type;
    bool is_correction = false;  // Of the version that was asked for.
  };

  RecordVersions() = default;
  explicit RecordVersions(std::span<const StoredRecord> records);

  void add(const StoredRecord& stored);
  // Also forgets the ids of replaced versions.
  void forget(const std::function<bool(const StoredRecord&)>& unneeded);

  // The entry that any of its versions' ids names.
  [[nodiscard]] std::optional<Entry> find(std::string_view id) const;
  // The entry's versions that are in force or await an answer.
  [[nodiscard]] Records live_versions(const Entry& entry) const;
  [[nodiscard]] Records in_force() const;
  // Those that would come before this one, without the version that it would replace.
  [[nodiscard]] Records in_force_before(const StoredRecord& candidate) const;
  [[nodiscard]] Records questioned() const;

 private:
  struct Line {
    std::size_t entry = 0;
    StoredRecord stored;

    [[nodiscard]] std::pair<Time, std::size_t> place() const { return {time_of(stored), entry}; }
    [[nodiscard]] bool questioned() const { return stored.verdict == Verdict::questioned; }
    [[nodiscard]] Entry as_entry() const {
      return {entry, time_of(stored), stored.record.type(), stored.record.corrects.has_value()};
    }
  };

  [[nodiscard]] std::size_t entry_of(const Record& record) const;
  void replace_versions(std::size_t entry, const StoredRecord& newer);

  std::vector<Line> lines_;  // By place().
  std::map<std::string, Entry, std::less<>> replaced_;
  std::size_t entries_ = 0;
};

}  // namespace pondwatch::feeding
