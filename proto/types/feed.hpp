#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "proto/base/time.hpp"

namespace pondwatch {

// One step from the predicted amount to the ordered one.
struct Adjustment {
  std::string reason;  // Such as "low_oxygen".
  double factor = 1;
  bool operator==(const Adjustment&) const = default;
};

// What a ration was worked out from, so that it can be explained later.
struct RationInputs {
  double count = 0;
  double mean_weight_g = 0;
  std::optional<double> temperature_c;
  std::optional<double> do_mg_l;
  std::optional<double> day_share;  // How much of its day's ration the order stands for. Early releases left it out.
  bool dose = false;                // One of many that a meal is spread over,
  Time meal_start;                  // which began then.
  bool operator==(const RationInputs&) const = default;
};

// The `feed` message.
struct FeedCommand {
  std::string id;
  Time time;
  Time expires;
  double amount_g = 0;
  std::string basis;  // "model", "table", "blind" or "override".
  double table_g = 0;
  std::optional<double> predicted_g;
  std::vector<Adjustment> adjustments;
  std::optional<RationInputs> inputs;
  bool operator==(const FeedCommand&) const = default;
};

enum class FeedStatus : std::uint8_t { dispensed, partial, duplicate, expired, refused, failed };

std::string_view name(FeedStatus status);
std::optional<FeedStatus> parse_feed_status(std::string_view text);

// The `feed/result` message.
struct FeedResult {
  std::string id;
  FeedStatus status = FeedStatus::failed;
  double dispensed_g = 0;
  std::string reason;
  bool operator==(const FeedResult&) const = default;
};

// A row of the meal log: what was ordered, and what the feeder said.
struct Meal {
  std::string pond;
  FeedCommand command;
  std::optional<FeedResult> result;
  bool operator==(const Meal&) const = default;
};

// A share that people have asked to be taken off every meal.
struct PlannedCut {
  double percent = 0;
  Time until;
  bool operator==(const PlannedCut&) const = default;
};

struct NextMeal {
  Time time;
  double amount_g = 0;
  std::string basis;
  double table_g = 0;
  std::optional<double> predicted_g;
  std::vector<Adjustment> adjustments;
  bool operator==(const NextMeal&) const = default;
};

// A row of a feed log, or a meal as the feed model sees it.
struct Intake {
  Time time;
  double count = 0;
  double mean_weight_g = 0;
  std::optional<double> temperature_c;
  std::optional<double> do_mg_l;
  std::optional<double> table_g;  // What the feed table gives for this meal, where there is a table.
  std::optional<double> feed_g;   // Evidence of appetite. nullopt where there is none: an order alone is not.
};

// Safe to call from one thread at a time.
class FeedPredictor {
 public:
  virtual ~FeedPredictor() = default;
  [[nodiscard]] virtual std::string name() const = 0;
  // Grams that will be eaten at `next`, given one pond's earlier meals, oldest first. Without evidence in `past`
  // it starts from `next.table_g`; nullopt if that is missing too.
  [[nodiscard]] virtual std::optional<double> predict(std::span<const Intake> past, const Intake& next) const = 0;
};

}  // namespace pondwatch
