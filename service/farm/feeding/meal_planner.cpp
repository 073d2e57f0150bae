#include "service/farm/feeding/meal_planner.hpp"

#include <algorithm>
#include <cmath>

#include "service/farm/feeding/reasons.hpp"

namespace pondwatch {
namespace {

constexpr Millis meal_retry_period = 2s;
constexpr Millis housekeeping_period = 6h;
constexpr Millis prediction_reach = 12h;

std::optional<double> fresh_value(const std::optional<MealWater::Value>& reading, Millis limit) {
  return reading && reading->age <= limit ? std::optional(reading->value) : std::nullopt;
}

// Results can be repeated and arrive in any order. One that says more about what went into the water stands.
int result_weight(const FeedResult& result) {
  if (result.status == FeedStatus::duplicate) return result.dispensed_g > 0 ? 2 : 0;
  if (result.status == FeedStatus::dispensed) return 4;
  return result.status == FeedStatus::partial || result.status == FeedStatus::failed ? 3 : 1;
}

std::vector<std::string_view> withholding_reasons(const FeedCommand& command) {
  std::vector<std::string_view> reasons;
  for (const auto& step : command.adjustments) {
    if (step.factor == 0) reasons.emplace_back(step.reason);
  }
  return reasons;
}

Millis on_steady_clock(Time time, Now now) { return now.steady - (now.wall - time); }

}  // namespace

MealPlanner::MealPlanner(const PondContext& context, PondRecords& records)
    : context_(context), records_(records), fed_by_(context.feeding.fed_by) {
  const auto& by_pond = context.feeding.fed_by_pond;
  if (const auto own = by_pond.find(context.pond.id); own != by_pond.end()) fed_by_ = own->second;
}

void MealPlanner::resume(const StoredHistory& history, Time now) {
  const auto answered = [](const Meal& meal) { return meal.result.has_value(); };
  if (std::ranges::any_of(history.meals, answered)) note_feeder_answered();
  missed_ = skipped_before(now);
  preview_.reset();
  deadline_ = now;
}

void MealPlanner::records_changed(Time now) {
  preview_.reset();
  deadline_ = std::min(deadline_, now);
}

std::optional<Meal> MealPlanner::take(const FeedResult& result) {
  const auto* known = records_.find_meal(result.id);
  if (known == nullptr) return std::nullopt;
  note_feeder_answered();
  if (known->command.amount_g <= 0 || !std::isfinite(result.dispensed_g) || result.dispensed_g < 0) return std::nullopt;
  if (known->result && result_weight(result) <= result_weight(*known->result)) return std::nullopt;
  auto meal = *known;
  meal.result = result;
  records_.put(meal);
  preview_.reset();
  return meal;
}

std::optional<Meal> MealPlanner::due(Now now, const MealWater& water, const FeedPredictor* predictor,
                                     std::optional<std::string_view> must_wait) {
  // The slot follows the clock in either direction.
  const bool still_in_slot = slot_ && now.wall >= slot_->time && now.wall < slot_->next;
  if (!still_in_slot && !context_.pond.meals.empty()) slot_ = feeding::slot_at(context_, now.wall);
  open_ = slot_ && can_order(*slot_, now.wall);
  set_deadline(now.wall, open_ && must_wait);
  if (blocked_ && now.wall >= blocked_->closes) missed_ = blocked_;
  blocked_.reset();
  if (!open_) return std::nullopt;
  if (must_wait) {
    block(*must_wait);
    return std::nullopt;
  }

  const feeding::FreshWater fresh{water.temperature ? std::optional(water.temperature->value) : std::nullopt,
                                  fresh_value(water.oxygen, context_.feeding.oxygen_max_age)};
  auto command = feeding::plan_ration(sources(predictor), *slot_, fresh);
  if (clock_skipped_to(*slot_, now)) feeding::adjust(command, feeding::reason::already_fed, 0);
  const auto* withheld = records_.find_meal(command.id);
  const bool nothing_new = withheld != nullptr && command.amount_g <= 0 &&
                           withholding_reasons(command) == withholding_reasons(withheld->command);
  if (nothing_new) return std::nullopt;
  set_deadline(now.wall, true);
  block("storage");  // Until committed() says otherwise.
  return Meal{context_.pond.id, std::move(command)};
}

void MealPlanner::committed(const Meal& meal, Now now) {
  records_.put(meal);
  blocked_.reset();
  missed_.reset();
  if (meal.command.amount_g > 0) {
    last_meal_steady_ = on_steady_clock(meal.command.time, now);
    open_ = false;
  }
  preview_.reset();
  set_deadline(now.wall, false);
}

std::vector<Condition> MealPlanner::conditions(Time now) const {
  return feeding::feeding_conditions(context_, records_, fed_by_, missed_, now);
}

std::optional<NextMeal> MealPlanner::next_meal(Time now, const FeedPredictor* predictor) {
  if (!feeds()) return std::nullopt;
  const bool current = preview_ && preview_->predictor == predictor && now >= preview_->from && now < preview_->until;
  if (!current) preview_ = make_preview(now, predictor);
  return preview_->meal;
}

// Most ponds have no hold or override, which spares working out the schedule on every reading.
template <class Body>
bool MealPlanner::has_record() const {
  return std::ranges::any_of(records_.effective(),
                             [](const StoredRecord* stored) { return feeding::body_as<Body>(*stored) != nullptr; });
}

std::optional<record::Hold> MealPlanner::hold(Time now) const {
  if (!feeds() || !has_record<record::Hold>()) return std::nullopt;
  return feeding::hold_on(sources(), next_slot(now));
}

std::optional<double> MealPlanner::override_g(Time now) const {
  if (!feeds() || !has_record<record::Override>()) return std::nullopt;
  return feeding::override_g(sources(), next_slot(now));
}

bool MealPlanner::feeds() const { return !context_.pond.meals.empty() && records_.crop_to_feed() != nullptr; }

bool MealPlanner::can_order(const feeding::Slot& slot, Time now) const {
  if (now >= slot.closes() || records_.crop_to_feed() == nullptr) return false;
  if (const auto* logged = records_.find_meal(slot.id)) return logged->command.amount_g <= 0;
  // A pond that was stocked just after a meal's time did not miss that meal.
  const auto stocked = records_.timeline().crops().back().stocking->received;
  return stocked <= slot.time || stocked > slot.expires;
}

// A wall clock that steps forward brings the next meal round while the last one is still being eaten.
bool MealPlanner::clock_skipped_to(const feeding::Slot& slot, Now now) const {
  return last_meal_steady_ && on_steady_clock(slot.time, now) - *last_meal_steady_ < (slot.time - slot.previous) / 2;
}

// The meals that have closed without an order since the pond was last fed, or its stocking was entered.
std::optional<feeding::BlockedMeal> MealPlanner::skipped_before(Time now) const {
  if (!feeds()) return std::nullopt;
  auto since = records_.timeline().crops().back().stocking->received;
  if (!records_.feedings().empty()) since = std::max(since, records_.feedings().back().time);
  const auto current = feeding::slot_at(context_, now);
  const auto last = now >= current.closes() ? current.time : current.previous;
  if (last <= since) return std::nullopt;
  return feeding::BlockedMeal{.time = feeding::slot_at(context_, since).next, .last = last};
}

feeding::RationSources MealPlanner::sources(const FeedPredictor* predictor) const {
  return {context_, records_.timeline(), *records_.crop_to_feed(), records_.feedings(), predictor};
}

// A withheld meal stays the next one while it can be released.
feeding::Slot MealPlanner::next_slot(Time now) const {
  auto current = feeding::slot_at(context_, now);
  const bool withheld = can_order(current, now) && records_.find_meal(current.id) != nullptr;
  return withheld ? current : feeding::slot_at(context_, current.next);
}

MealPlanner::Preview MealPlanner::make_preview(Time now, const FeedPredictor* predictor) const {
  const auto slot = next_slot(now);
  const bool withheld = slot.time <= now;
  const bool near = slot.time - now <= prediction_reach;
  const auto command = withheld ? records_.find_meal(slot.id)->command
                                : feeding::plan_ration(sources(near ? predictor : nullptr), slot, std::nullopt);
  const auto until = near ? slot.time : slot.time - prediction_reach;
  return {NextMeal{command.time, command.amount_g, command.basis, command.table_g, command.predicted_g,
                   command.adjustments},
          predictor, now, withheld ? slot.closes() : until};
}

void MealPlanner::note_feeder_answered() {
  if (fed_by_ == FedBy::either) fed_by_ = FedBy::feeder;
}

void MealPlanner::block(std::string_view reason) { blocked_ = {slot_->time, slot_->closes(), std::string(reason)}; }

void MealPlanner::set_deadline(Time now, bool retry) {
  deadline_ = std::min(now + (retry ? meal_retry_period : housekeeping_period),
                       feeding::next_confirmation_deadline(context_, records_, now));
  if (slot_) deadline_ = std::min(deadline_, open_ ? slot_->closes() : slot_->next);
}

}  // namespace pondwatch
