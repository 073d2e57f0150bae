#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "proto/types/alert.hpp"
#include "service/farm/records/history.hpp"

namespace pondwatch {

// The newest trusted readings, hand readings included; of several oxygen probes, the lowest.
struct MealWater {
  struct Value {
    double value = 0;
    Millis age{};
  };
  std::optional<Value> oxygen;
  std::optional<Value> temperature;
};

struct TakenRecord {
  StoredRecord stored;  // To be stored as it is, unless its verdict is `refused`.
  std::string message;  // For the receipt.
};

// One pond's crop and meals: decisions only, given values and the time. It holds the current crop and the last days'
// meals, so memory does not grow over the years. For one thread.
class PondFeeding {
 public:
  // Everything stored for the pond. Called only for a correction, or a record dated before what memory holds.
  using LoadHistory = std::function<StoredHistory()>;

  explicit PondFeeding(const PondContext& context);
  PondFeeding(PondFeeding&& other) noexcept;
  PondFeeding& operator=(PondFeeding&& other) noexcept;
  ~PondFeeding();

  // All the pond's records, and its meals from meals_needed_from() on.
  void restore(const StoredHistory& history, Now now);

  // Every record of the pond, of any type, that is not a repeat and is not stored yet.
  TakenRecord take(Record record, Now now, const LoadHistory& load = {});
  // The meal to store again, unless the result is for no known order or adds nothing.
  std::optional<Meal> take(const FeedResult& result, Now now);

  // The meal to store (replacing a zero of the same id) and then publish. It is offered until committed() or expiry.
  // While `must_wait` names a reason, such as "clock" or "meal_log", nothing is offered. `predictor` may be null.
  [[nodiscard]] std::optional<Meal> due(Now now, const MealWater& water, const FeedPredictor* predictor,
                                        std::optional<std::string_view> must_wait = std::nullopt);
  void committed(const Meal& meal, Now now);

  // Whether a meal's time has come and it can still be released: call due() after each reading and record.
  [[nodiscard]] bool meal_open() const;
  // Wall time at which to call due() and conditions() next. Ask again after any call that is not const. After the
  // clock has stepped, call due() at once.
  [[nodiscard]] Time next_deadline() const;

  // One per subject, always; `none` clears. They change only with restore, take, committed and at deadlines.
  [[nodiscard]] std::vector<Condition> conditions(Now now) const;

  // Cached, so cheap on every sample. Water is not checked until the meal's time.
  [[nodiscard]] std::optional<NextMeal> next_meal(Time now, const FeedPredictor* predictor);

  // Those that bear on the next meal.
  [[nodiscard]] std::optional<record::Hold> hold(Time now) const;
  [[nodiscard]] std::optional<double> override_g(Time now) const;

  [[nodiscard]] bool dry() const;
  // The running crop, else the last one.
  [[nodiscard]] std::optional<CropSummary> summary(Time now) const;
  // By time: the current crop's, each probe's calibration in force, and all those of the last two days.
  [[nodiscard]] std::vector<StoredRecord> effective_records() const;
  [[nodiscard]] std::vector<StoredRecord> questions(Time now) const;

 private:
  struct Books;
  std::unique_ptr<Books> books_;
};

}  // namespace pondwatch
