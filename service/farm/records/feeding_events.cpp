#include "service/farm/records/feeding_events.hpp"

#include <algorithm>

#include "service/farm/feeding/reasons.hpp"

namespace pondwatch::feeding {
namespace {

// The order that a meal record of this time reports on: the last one, or the next if it was fed a little early.
FeedingEvent* order_served_at(std::span<FeedingEvent> orders, Time time) {
  const auto next = std::ranges::upper_bound(orders, time, {}, &FeedingEvent::time);
  auto* last = next == orders.begin() ? nullptr : &*std::prev(next);
  if (next != orders.end()) {
    const auto early = last == nullptr ? 1h : std::min<Millis>(1h, (next->time - last->time) / 4);
    if (next->time - time <= early) return &*next;
  }
  return last != nullptr && time - last->time < 24h ? last : nullptr;
}

void add_trays(std::vector<FeedingEvent>& feedings, const Records& records) {
  const FeedingEvent* previous = nullptr;
  double trays = 0;
  for (const auto* stored : records) {
    const auto* tray = body_as<record::Tray>(*stored);
    if (tray == nullptr) continue;
    const auto after = std::ranges::upper_bound(feedings, time_of(*stored), {}, &FeedingEvent::time);
    const auto fed = std::find_if(std::make_reverse_iterator(after), feedings.rend(), [](const FeedingEvent& event) {
      return event.ordered_g() > 0 || event.record != nullptr;
    });
    if (fed == feedings.rend() || time_of(*stored) - fed->time > tray_lifetime) continue;
    trays = &*fed == previous ? trays + 1 : 1;
    fed->leftover_pct = (fed->leftover_pct.value_or(0) * (trays - 1) + tray->leftover_pct) / trays;
    previous = &*fed;
  }
}

// `trays_count` is false until a later meal has been ordered: that meal has the tray as an adjustment of its own.
std::optional<double> appetite_g(const FeedingEvent& event, bool trays_count) {
  if (event.was_limited()) return std::nullopt;
  if (event.record != nullptr) return event.eaten_g();
  const double given_g = dispensed_g(*event.order).value_or(event.ordered_g());
  if (given_g <= 0) return std::nullopt;
  if (event.leftover_pct && trays_count) {
    return given_g * std::max(tray_rule(*event.leftover_pct).factor, 1.0) * (1 - *event.leftover_pct / 100);
  }
  return event.order->command.basis == basis::overridden ? std::optional(given_g) : std::nullopt;
}

}  // namespace

std::optional<double> dispensed_g(const Meal& meal) {
  if (!meal.result) return std::nullopt;
  const auto& result = *meal.result;
  if (result.dispensed_g > 0) return result.dispensed_g;
  if (result.status == FeedStatus::dispensed) return meal.command.amount_g;
  // "Duplicate" says that the feeder has seen the order before, not what came of it.
  return result.status == FeedStatus::duplicate ? std::nullopt : std::optional(0.0);
}

std::optional<double> FeedingEvent::eaten_g() const {
  return record == nullptr ? std::nullopt : std::optional(body_as<record::FeedEaten>(*record)->feed_g);
}

bool FeedingEvent::was_limited() const {
  if (order == nullptr) return false;
  const double given_g = dispensed_g(*order).value_or(0);
  if (given_g > 0 && given_g < 0.9 * ordered_g()) return true;
  return std::ranges::any_of(order->command.adjustments, [](const Adjustment& step) {
    return step.reason == reason::low_oxygen || step.reason == reason::cold || step.reason == reason::warm ||
           (step.reason == reason::already_fed && step.factor > 0);
  });
}

std::vector<FeedingEvent> join_feeding_events(std::span<const Meal> orders, const Records& records) {
  std::vector<FeedingEvent> feedings;
  feedings.reserve(orders.size());
  for (const auto& order : orders) feedings.push_back({order.command.time, &order});
  for (const auto* stored : records) {
    if (body_as<record::FeedEaten>(*stored) == nullptr) continue;
    auto* ordered = order_served_at(std::span(feedings).first(orders.size()), time_of(*stored));
    if (ordered != nullptr && ordered->record == nullptr) {
      ordered->record = stored;
    } else {
      feedings.push_back({time_of(*stored), nullptr, stored});
    }
  }
  std::ranges::stable_sort(feedings, {}, &FeedingEvent::time);
  add_trays(feedings, records);
  return feedings;
}

FeedTotals add_feed(FeedTotals totals, std::span<const FeedingEvent> feedings, const CropTimeline::Crop& crop) {
  for (const auto& event : feedings) {
    if (event.time < time_of(*crop.stocking) || event.time >= crop.until) continue;
    const double given_g = event.order == nullptr ? 0 : dispensed_g(*event.order).value_or(0);
    totals.fed_g += std::max(given_g, event.eaten_g().value_or(0));
    if (event.unconfirmed()) totals.unconfirmed_g += event.ordered_g();
  }
  return totals;
}

TrayRule tray_rule(double leftover_pct) {
  if (leftover_pct < 1) return {reason::tray_empty, 1.05};
  return leftover_pct < 5 ? TrayRule{} : TrayRule{reason::tray_leftovers, 0.9};
}

std::vector<Intake> to_intakes(const PondContext& context, const CropTimeline& timeline,
                               std::span<const FeedingEvent> feedings) {
  const auto last_ordered =
      std::find_if(feedings.rbegin(), feedings.rend(), [](const FeedingEvent& event) { return event.ordered_g() > 0; });
  std::vector<Intake> intakes;
  for (const auto& event : feedings) {
    const auto* crop = timeline.running_at(event.time);
    if (crop == nullptr || crop->count < 1 || is_blind(context, *crop, event.time)) continue;
    Intake intake{event.time, crop->count, projected_weight_g(context, *crop, event.time)};
    intake.table_g = table_meal_g(context, *crop, event.time);
    if (event.order != nullptr && event.order->command.inputs) {
      const auto& inputs = *event.order->command.inputs;
      intake.temperature_c = inputs.temperature_c;
      intake.do_mg_l = inputs.do_mg_l;
      // The order knows how many meals shared the day back then; the timeline knows of later corrections.
      const auto day_then_g = table_day_g(context, inputs.count, inputs.mean_weight_g).value_or(0);
      const auto day_g = table_day_g(context, intake.count, intake.mean_weight_g).value_or(0);
      const double meal_then_g = event.order->command.table_g;
      if (day_then_g > 0 && meal_then_g > 0) intake.table_g = meal_then_g * day_g / day_then_g;
    }
    intake.feed_g = appetite_g(event, last_ordered != feedings.rend() && event.time < last_ordered->time);
    intakes.push_back(intake);
  }
  return intakes;
}

}  // namespace pondwatch::feeding
