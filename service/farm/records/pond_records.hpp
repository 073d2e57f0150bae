#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "service/farm/records/appetite.hpp"
#include "service/farm/records/history.hpp"

namespace pondwatch {

struct TakenRecord {
  StoredRecord stored;  // To be stored as it is, unless its verdict is `refused`.
  std::string message;  // For the receipt,
  std::string field;    // as is the key that a refusal is about.
};

// A pond's records and ordered meals, and the crops that follow from them. The daemon trims it to the current crop and
// the last days' meals, so that memory does not grow over the years.
class PondRecords {
 public:
  // What it holds, without what follows from that. It can be carried to another PondRecords, also on another thread.
  struct Kept {
    feeding::RecordVersions versions;
    std::vector<Meal> meals;           // By time.
    Time dropped_until = Time::min();  // A record of this time or earlier cannot be placed without loading the history.
    std::string dropped_crop;
    feeding::FeedTotals dropped_feed;
    feeding::Appetite dropped_appetite;  // As the dropped feedings left it.
    // Records that would pass for the newest once their time comes round again, as the clock has gone back since.
    std::set<std::string, std::less<>> misdated;
    bool feeder_has_answered = false;
  };
  // What is stored for the pond, back to the crop that the record is about. Called only for a correction, or a record
  // dated before what memory holds.
  using LoadHistory = std::function<StoredHistory()>;

  explicit PondRecords(const PondContext& context, const StoredHistory& history = {});
  // The timeline and the feedings point into the records and meals.
  PondRecords(const PondRecords&) = delete;
  PondRecords& operator=(const PondRecords&) = delete;

  // With everything from books_needed_from() on.
  void restore(const StoredHistory& history, Time now);
  void restore(Kept kept);
  [[nodiscard]] const Kept& kept() const { return kept_; }
  // Rises with every record and meal.
  [[nodiscard]] std::int64_t revision() const { return revision_; }
  // Every record of the pond, of any type, that is not a repeat and is not stored yet.
  TakenRecord take(Record record, Time now, const LoadHistory& load = {});
  // Replaces a meal of the same id.
  void put(const Meal& meal);
  // Every few hours, drops what no coming meal depends on. The crop's feed stays as a total.
  void trim_if_due(Now now);

  [[nodiscard]] const feeding::RecordVersions& versions() const { return kept_.versions; }
  [[nodiscard]] const feeding::CropTimeline& timeline() const { return timeline_; }
  [[nodiscard]] const std::vector<feeding::FeedingEvent>& feedings() const { return feedings_; }
  [[nodiscard]] const std::vector<Meal>& meals() const { return kept_.meals; }
  // Of the last crop.
  [[nodiscard]] const feeding::Appetite& appetite() const { return appetite_; }
  [[nodiscard]] const Meal* find_meal(std::string_view id) const;

  // Beyond doubt: while a record since then says that there are animals, it is not.
  [[nodiscard]] bool dry() const { return dry_; }
  // A crop is running, or may be.
  [[nodiscard]] bool stocked() const { return stocked_; }
  // When the record came that last brought animals or water into the pond.
  [[nodiscard]] std::optional<Time> in_use_since() const { return in_use_since_; }
  // By time: the current crop's, each probe's calibration in force, and all those of the last two days.
  [[nodiscard]] const feeding::Records& effective() const { return timeline_.effective(); }
  [[nodiscard]] std::vector<StoredRecord> questions(Time now) const;
  // The crop that is in the water, with animals to feed.
  [[nodiscard]] const feeding::CropState* crop_to_feed() const;
  [[nodiscard]] CropSummary summary(const feeding::CropTimeline::Crop& crop, Time now) const;
  // Of the running crop, else the last one.
  [[nodiscard]] std::optional<CropSummary> latest_summary(Time now) const;

 private:
  void replace_all(const StoredHistory& history);
  void reload(const StoredHistory& history);
  void trim(Time now);
  void work_out();
  void work_out_feedings();
  void work_out_use();
  [[nodiscard]] feeding::Appetite dropped_appetite(const feeding::CropTimeline::Crop& crop) const;
  [[nodiscard]] feeding::Appetite appetite_of(const feeding::CropTimeline::Crop& crop) const;
  [[nodiscard]] bool question_has_lapsed(const StoredRecord& stored, Time now) const;
  [[nodiscard]] feeding::FeedTotals dropped_feed(const feeding::CropTimeline::Crop& crop) const;

  PondContext context_;
  Kept kept_;
  std::int64_t revision_ = 0;
  feeding::CropTimeline timeline_;
  std::vector<feeding::FeedingEvent> feedings_;
  feeding::Appetite appetite_;
  bool dry_ = false;
  bool stocked_ = false;
  std::optional<Time> in_use_since_;
  std::optional<Millis> trimmed_at_;
};

}  // namespace pondwatch
