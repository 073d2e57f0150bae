// A crop's feed: by day or week, what changed the rations, and how the last ones were worked out.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "service/farm/feeding/schedule.hpp"
#include "service/farm/feeding/wording.hpp"
#include "service/reports/crop_story.hpp"
#include "service/reports/feeding_list.hpp"

namespace pondwatch::feeding {
namespace {

constexpr int most_days_listed = 21;
constexpr std::size_t last_meals_listed = 6;

struct FeedSpan {
  double table_g = 0;
  double ordered_g = 0;
  double given_g = 0;
  double by_hand_g = 0;
  double extra_g = 0;
  double unconfirmed_g = 0;
  double leftover_pct_sum = 0;
  int trays = 0;
  double dead = 0;

  void add(const FeedingEvent& event) {
    table_g += event.order == nullptr ? 0 : event.order->command.table_g;
    ordered_g += event.ordered_g();
    given_g += event.given_g();
    if (feeding_status(event) == "given") by_hand_g += event.given_g();
    if (event.is_extra()) extra_g += event.given_g();
    if (event.unconfirmed()) unconfirmed_g += event.ordered_g();
  }

  void add(const StoredRecord& stored) {
    if (const auto* mortality = body_as<record::Mortality>(stored)) dead += mortality->count;
    if (const auto* tray = body_as<record::Tray>(stored)) {
      leftover_pct_sum += tray->leftover_pct;
      ++trays;
    }
  }

  [[nodiscard]] std::vector<std::string> row(std::string label) const {
    const auto kg = [](double grams) { return grams > 0 ? figure(grams / 1000) : ""; };
    return {std::move(label),
            kg(table_g),
            kg(ordered_g),
            figure(given_g / 1000),
            kg(by_hand_g),
            kg(extra_g),
            kg(unconfirmed_g),
            trays > 0 ? in_decimals(leftover_pct_sum / trays, 0, "%") : "",
            dead > 0 ? figure(dead) : ""};
  }
};

void add_feed_by_span(Report& report, const CropStory& story) {
  const auto& zone = story.context.farm.zone;
  const auto first_day = local_day(story.context, story.summary.stocked_at);
  const std::chrono::days step{story.summary.day <= most_days_listed ? 1 : 7};
  std::map<std::int64_t, FeedSpan> spans;
  FeedSpan total;
  const auto add = [&](Time time, const auto& what) {
    spans[(local_day(story.context, time) - first_day) / step].add(what);
    total.add(what);
  };
  for (const auto& event : story.feedings()) add(event.time, event);
  for (const auto* stored : story.records.timeline().effective()) {
    const bool summed = body_as<record::Mortality>(*stored) != nullptr || body_as<record::Tray>(*stored) != nullptr;
    if (summed && story.covers(time_of(*stored))) add(time_of(*stored), *stored);
  }
  const bool daily = step.count() == 1;
  auto table = story.table(
      {daily ? "day" : "week", "table", "ordered", "given", "by_hand", "extra", "not_confirmed", "leftover", "dead"});
  for (const auto& [number, span] : spans) {
    table.rows.push_back(span.row(story.date(zone.to_utc(first_day + number * step + 12h))));
  }
  if (!spans.empty()) {
    table.highlight = table.rows.size();
    table.rows.push_back(total.row(story.text("total")));
  }
  story.add_section(report, daily ? "feed_by_day" : "feed_by_week", table);
}

TextTable adjustment_table(const CropStory& story, std::span<const ListedMeal> meals) {
  struct Effect {
    const ListedMeal* last_meal = nullptr;
    int meals = 0;
    double change_g = 0;
  };
  std::map<std::string, Effect> effects;
  for (const auto& meal : meals) {
    for (const auto* event : meal.events) {
      if (event->order == nullptr) continue;
      const auto& command = event->order->command;
      double amount_g = command.predicted_g.value_or(command.table_g);
      for (const auto& [reason, factor] : command.adjustments) {
        auto& effect = effects[reason];
        if (effect.last_meal != &meal) ++effect.meals;
        effect.last_meal = &meal;
        effect.change_g += amount_g * (factor - 1);
        amount_g *= factor;
      }
    }
  }
  auto table = story.table({"reason", "meals", "change"});
  for (const auto& [reason, effect] : effects) {
    const auto* const sign = effect.change_g < 0 ? "-" : "+";
    table.rows.push_back(
        {explain_reason(story.texts, reason), figure(effect.meals), sign + figure(std::abs(effect.change_g) / 1000)});
  }
  return table;
}

std::string working_of(const CropStory& story, const ListedMeal& meal) {
  if (meal.in_doses) return story.text("result.doses", {{"count", std::to_string(meal.events.size())}});
  if (meal.first().order == nullptr) return "";
  const auto& command = meal.first().order->command;
  std::vector<std::string> steps{explain_basis(story.texts, command.basis)};
  if (command.predicted_g) steps[0] = fmt::format("{} {}", figure(*command.predicted_g), steps[0]);
  for (const auto& step : command.adjustments) {
    steps.push_back(fmt::format("× {} {}", figure(step.factor), explain_reason(story.texts, step.reason)));
  }
  return fmt::format("{}", fmt::join(steps, "; "));
}

std::string outcome_of(const CropStory& story, const ListedMeal& meal) {
  if (meal.in_doses) return story.text("result.dispensed", {{"grams", figure(meal.given_g())}});
  const auto& event = meal.first();
  std::vector<std::string> parts;
  if (const auto given_g = event.order == nullptr ? std::nullopt : dispensed_g(*event.order)) {
    const auto& result = *event.order->result;
    parts.push_back(story.text(fmt::format("result.{}", name(result.status)), {{"grams", figure(*given_g)}}));
    if (!result.reason.empty()) parts.push_back(result.reason);
  }
  if (event.unconfirmed()) parts.push_back(story.text("result.unconfirmed"));
  if (event.record != nullptr) {
    const auto status = feeding_status(event);
    const auto key = fmt::format("result.{}", status == "given" || status == "extra" ? status : "eaten");
    parts.push_back(story.text(key, {{"grams", figure(body_as<record::FeedEaten>(*event.record)->feed_g)}}));
  }
  if (event.leftover_pct) parts.push_back(story.text("result.tray", {{"pct", figure(*event.leftover_pct)}}));
  return fmt::format("{}", fmt::join(parts, "; "));
}

// Each as it was worked out at the time; later corrections and edited tables do not rewrite it.
TextTable last_meal_table(const CropStory& story, std::span<const ListedMeal> meals) {
  auto table = story.table({"time", "working", "ordered", "outcome"});
  for (const auto& meal : meals.last(std::min(meals.size(), last_meals_listed))) {
    table.rows.push_back({story.when(meal.first().time), working_of(story, meal),
                          meal.first().order == nullptr ? "" : figure(meal.ordered_g()), outcome_of(story, meal)});
  }
  return table;
}

}  // namespace

void add_crop_feed(Report& report, const CropStory& story) {
  add_feed_by_span(report, story);
  const auto meals = list_meals(story.feedings(), {});
  if (meals.empty()) return;
  story.add_section(report, "adjustments", adjustment_table(story, meals));
  story.add_section(report, "meals", last_meal_table(story, meals));
}

}  // namespace pondwatch::feeding
