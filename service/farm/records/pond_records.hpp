#pragma once

#include <optional>
#include <vector>

#include "service/farm/records/feeding_events.hpp"
#include "service/farm/records/history.hpp"

namespace pondwatch::feeding {

// A pond's records and meals, and what follows from them, kept in step.
class Accounts {
 public:
  Accounts(const PondContext& context, const StoredHistory& history);
  // The ledger and the servings point into the records and meals.
  Accounts(const Accounts&) = delete;
  Accounts& operator=(const Accounts&) = delete;

  void add(const StoredRecord& stored);
  // Replaces a meal of the same id.
  void put(const Meal& meal);
  // Drops what no coming meal depends on, keeping the crop's feed as a total.
  void trim(Time now);
  // Whether a record of this time can be placed without what trim() has dropped.
  [[nodiscard]] bool complete_at(Time time) const { return time > dropped_until_; }

  [[nodiscard]] const RecordVersions& book() const { return book_; }
  [[nodiscard]] const CropTimeline& ledger() const { return ledger_; }
  [[nodiscard]] const std::vector<FeedingEvent>& servings() const { return servings_; }
  [[nodiscard]] const std::vector<Meal>& meals() const { return meals_; }
  [[nodiscard]] const Meal* find_meal(std::string_view id) const;
  // The crop that is in the water, with animals to feed.
  [[nodiscard]] const CropState* crop_to_feed() const;
  [[nodiscard]] CropSummary summary(const CropTimeline::Crop& crop, Time now) const;
  [[nodiscard]] std::vector<StoredRecord> questions(Time now) const;

 private:
  void work_out();
  [[nodiscard]] FeedTotals dropped_feed(const CropTimeline::Crop& crop) const;

  PondContext context_;
  RecordVersions book_;
  std::vector<Meal> meals_;  // By time.
  CropTimeline ledger_;
  std::vector<FeedingEvent> servings_;
  Time dropped_until_ = Time::min();
  std::string dropped_crop_;
  FeedTotals dropped_feed_;
};

}  // namespace pondwatch::feeding
