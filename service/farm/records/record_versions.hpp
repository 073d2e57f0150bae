#pragma once

#include <array>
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

// Those that set up a crop, change its number or weight, or empty its pond.
inline bool is_crop_record(const record::Body& body) {
  using namespace record;
  return is_one_of<Stocking, Weighing, Mortality, Harvest, Population, Dry>(body);
}
// Those that bear on no crop and no meal, and are never doubted.
inline bool is_water_record(const record::Body& body) { return is_one_of<record::Lab, record::HandReading>(body); }

// Resolves corrections and retractions. A record and all that correct it, directly or not, are one entry, of which
// at most one version is in force and one more awaits an answer. Adding or finding one is a look-up, not a search.
class RecordVersions {
 public:
  struct Entry {
    std::size_t number = 0;  // In order of arrival, which also orders entries of the same time.
    Time time;
    std::string_view type;
    bool is_correction = false;  // Of the version that was asked for.
  };
  using Place = std::pair<Time, std::size_t>;  // A version's time, and its entry's number.
  using Lines = std::map<Place, StoredRecord>;
  // The first three are in force. They are kept apart, so that thousands of one kind do not slow down the others.
  enum class Group : std::uint8_t { crop, water, other, questioned };
  // All that it holds, without the indexes.
  struct Contents {
    std::vector<std::pair<std::size_t, StoredRecord>> live;  // With their entries' numbers.
    std::vector<std::pair<std::string, Entry>> replaced;     // By id.
    std::size_t entries = 0;
  };

  RecordVersions() = default;
  explicit RecordVersions(std::span<const StoredRecord> records);
  static RecordVersions from(Contents contents);
  [[nodiscard]] Contents contents() const;

  void add(const StoredRecord& stored);
  // Also forgets the ids of replaced versions.
  void forget(const std::function<bool(const StoredRecord&)>& unneeded);

  // The entry that any of its versions' ids names.
  [[nodiscard]] std::optional<Entry> find(std::string_view id) const;
  // Where this one would go if it were added.
  [[nodiscard]] Place place_of(const StoredRecord& candidate) const;
  // The entry's versions that are in force or await an answer.
  [[nodiscard]] Records live_versions(const Entry& entry) const;
  // Null if it has none.
  [[nodiscard]] const StoredRecord* version_in_force(const Entry& entry) const;
  [[nodiscard]] const Lines& lines(Group group) const { return lines_.at(static_cast<std::size_t>(group)); }
  [[nodiscard]] Records of(std::initializer_list<Group> groups) const;
  [[nodiscard]] Records in_force() const { return of({Group::crop, Group::water, Group::other}); }
  [[nodiscard]] Records questioned() const { return of({Group::questioned}); }

 private:
  using Slot = std::pair<std::size_t, bool>;  // An entry's number, and whether the version is questioned.

  [[nodiscard]] const StoredRecord* in_slot(Slot slot) const;
  void insert(std::size_t entry, StoredRecord stored);
  void erase(Slot slot);

  std::array<Lines, 4> lines_;                     // By Group.
  std::map<Slot, std::pair<Group, Time>> slots_;   // Where each of the lines is.
  std::map<std::string, Entry, std::less<>> ids_;  // Of replaced versions too.
  std::size_t entries_ = 0;
};

}  // namespace pondwatch::feeding
