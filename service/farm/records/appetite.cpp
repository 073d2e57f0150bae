#include "service/farm/records/appetite.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "service/farm/feeding/reasons.hpp"

namespace pondwatch::feeding {
namespace {

// Something is always offered, or nobody would see the appetite come back.
constexpr double least_share = 0.03;
// Nor does the ration go under this share of the usual in the first days of a fall, most of which pass. Skipped meals
// halve that again.
constexpr double least_of_usual_at_first = 0.2;
constexpr Millis first_days_of_a_fall = 48h;

// Steps of 5% would starve a pond for weeks after a deep cut. These are for each further empty tray, and go no higher
// than what it usually ate.
constexpr std::array recovery_steps{1.05, 1.05, 1.15, 1.3, 1.5};
constexpr Millis seldom_checked_gap = 10h;
constexpr double deep_cut = 0.6;
// Once the trays have been emptied twice on the way back, a few pellets on them are no reason to stop.
constexpr double few_pellets_pct = 5;

constexpr double has_fallen_below = 0.85;    // Of the normal share.
constexpr Millis evidence_is_fresh = 48h;    // Enough to outweigh a weighing.
constexpr Millis bad_water_is_normal = 48h;  // From then on, a further fall is not the water's doing.

// 1 while evidence is fresh, falling to 0 when it is stale.
double trust_in(Millis age, double fresh_days, double stale_days) {
  return std::clamp((stale_days - to_days(age)) / (stale_days - fresh_days), 0.0, 1.0);
}

// A record is weighed and not judged by eye, so the ration never goes below it, and it is not held just above it.
double step_for_record(double eaten, double offered) {
  const double step = tray_step(leftover_pct(eaten, offered));
  if (eaten > offered) return std::min(eaten / offered, step);
  return step == 1 ? std::midpoint(eaten / offered, 1.0) : std::max(eaten / offered, step);
}

}  // namespace

void Appetite::follow(const PondContext& context, std::span<const CropState> states,
                      std::span<const FeedingEvent> feedings) {
  for (const auto& event : feedings) {
    follow_records(context, states, event.time);
    take(context, states[states_followed_ - 1], event);
  }
}

void Appetite::follow_records(const PondContext& context, std::span<const CropState> states, Time until) {
  for (; states_followed_ < states.size(); ++states_followed_) {
    const auto& state = states[states_followed_];
    if (state.since > until || state.ended) return;
    take_record(context, states[states_followed_ - 1], state);
  }
}

// More than the table is given up sooner than less.
std::optional<double> Appetite::share_at(Time time) const {
  if (!level_) return std::nullopt;
  const auto& [since, share, temperature_c, do_mg_l] = level_->meal;
  const double trust = share > 1 ? trust_in(time - since, 2, 7) : trust_in(time - since, 7, 28);
  return trust > 0 ? std::optional(std::lerp(1.0, share, trust)) : std::nullopt;
}

double Appetite::bad_water_factor(Time time) const {
  return bad_water_ ? std::lerp(1.0, bad_water_->factor, trust_in(time - bad_water_->checked_at, 2, 7)) : 1;
}

void Appetite::take(const PondContext& context, const CropState& crop, const FeedingEvent& event) {
  if (is_blind(context, crop, event.time)) return;
  const auto& bands = context.pond.species.bands;
  Eaten meal{event.time};
  if (event.order != nullptr && event.order->command.inputs) {
    meal.temperature_c = event.order->command.inputs->temperature_c;
    meal.do_mg_l = event.order->command.inputs->do_mg_l;
    if (level_ || event.leftover_pct || event.record != nullptr) trend_.add_water(bands, meal);
  }
  if (event.in_bad_water() && !bad_water_) bad_water_ = {event.time, event.time};
  if (event.order != nullptr && event.was_fed() && !event.in_bad_water()) leave_bad_water(event.time);
  if (!event.leftover_pct && event.record == nullptr) return;
  const double table_g = table_day_g(context, crop, event.time).value_or(0) * day_share_of(context, crop, event);
  if (table_g <= 0) return;

  if (event.in_bad_water()) {
    take_bad_water(bands, event, meal, table_g);
  } else if (const auto evidence = evidence_in(event)) {
    meal.share = evidence->eaten_g / table_g;
    take_evidence(context, evidence->kind, meal, evidence->offered_g / table_g);
  } else if (level_ && event.has_adjustment(reason::tray_untouched) &&
             tray_is_untouched(event.leftover_pct.value_or(0))) {
    // A meal was skipped, and the feed of the one before still lies there.
    meal.share = level_->meal.share * (1 - *event.leftover_pct / 100);
    trend_.add(bands, meal, false);
  }
}

void Appetite::take_evidence(const PondContext& context, Evidence::Kind kind, const Eaten& meal, double offered) {
  const auto& bands = context.pond.species.bands;
  switch (kind) {
    case Evidence::Kind::tray:
      led_by_records_ = false;
      return take_tray(bands, meal, offered, std::numeric_limits<double>::max());
    case Evidence::Kind::as_ordered:
      // Where records of short meals have cut the ration, a whole one is the only way to say that appetite is back.
      return led_by_records_ ? take_tray(bands, meal, offered, std::max(offered, 1.0)) : trend_.add(bands, meal, true);
    case Evidence::Kind::eaten:
      led_by_records_ = led_by_records_ || meal.share < offered;
      empty_trays_ = 0;
      trend_.add(bands, meal, meal.share > offered);
      return set_level(meal,
                       offered * std::max(step_for_record(meal.share, offered), deepest_step(meal.time, offered)));
    case Evidence::Kind::logged:
      return take_logged(meal);
    case Evidence::Kind::one_off:
      return take_one_off(context, meal, offered);
  }
}

void Appetite::take_tray(const Bands& bands, const Eaten& meal, double offered, double most) {
  const double left_pct = leftover_pct(meal.share, offered);
  const double usual = trend_.usual_share().value_or(1);
  const bool empty = tray_is_empty(left_pct) || (empty_trays_ >= 2 && left_pct <= few_pellets_pct);
  double step = tray_step(left_pct);
  const bool still_recovering = recovering_ && step >= 1 && offered < usual;
  recovering_ = still_recovering || trend_.fall() || offered < deep_cut * usual;
  if (step < 1 || !recovering_) empty_trays_ = 0;
  if (empty && recovering_) {
    step = std::max(step, recovery_step(meal.time, offered));
    ++empty_trays_;
  }
  trend_.add(bands, meal, empty || empty_trays_ > 2);
  step = std::clamp(step, deepest_step(meal.time, offered), most / offered);
  set_level(meal, offered * step, step);
}

double Appetite::recovery_step(Time time, double offered) const {
  const bool seldom_checked = level_ && time - level_->meal.time >= seldom_checked_gap;
  const auto index = std::min(empty_trays_ * (seldom_checked ? 2 : 1), recovery_steps.size() - 1);
  const double to_usual = std::floor(100 * trend_.usual_share().value_or(1) / offered) / 100;
  return std::min(recovery_steps.at(index), to_usual);
}

double Appetite::deepest_step(Time time, double offered) const {
  const auto& fall = trend_.fall();
  if (fall && time - fall->since >= first_days_of_a_fall) return 0;
  return std::min(least_of_usual_at_first * trend_.usual_share().value_or(1) / offered, 1.0);
}

// It is judged as the usual meal would have been. One that is nearly that size is as good as the usual one.
void Appetite::take_one_off(const PondContext& context, Eaten meal, double offered) {
  constexpr double nearly_usual = 0.07;
  const auto& bands = context.pond.species.bands;
  const double present = std::min(share_at(meal.time).value_or(1), context.feeding.most_of_table);
  const double left_pct = std::max(leftover_pct(meal.share, std::min(offered, present)), 0.0);
  const bool cuts = tray_step(left_pct) < 1;
  if (cuts || std::abs(offered / present - 1) <= nearly_usual) {
    meal.share = present * (1 - left_pct / 100);
    return take_tray(bands, meal, present, std::numeric_limits<double>::max());
  }
  // All that it says is that appetite has not fallen.
  meal.share = present;
  trend_.add(bands, meal, tray_is_empty(left_pct));
}

// One odd day in a log is as likely a day without a boat, or a total that is not complete, as a change in appetite.
void Appetite::take_logged(const Eaten& meal) {
  constexpr double largest_change = 1.25;
  constexpr double weight = 0.7;
  const double present = share_at(meal.time).value_or(meal.share);
  auto tempered = meal;
  const double bounded = std::clamp(meal.share, present / largest_change, present * largest_change);
  const bool follows_odd_day = std::exchange(last_logged_was_odd_, bounded != meal.share);
  if (!follows_odd_day) tempered.share = bounded;
  trend_.add_logged(tempered);
  set_level(meal, std::lerp(present, tempered.share, weight));
}

void Appetite::take_bad_water(const Bands& bands, const FeedingEvent& event, Eaten meal, double table_g) {
  if (!event.leftover_pct || event.ordered_g() <= 0) return;
  const bool empty = tray_is_empty(*event.leftover_pct);
  const double step = empty ? recovery_steps.at(2) : tray_step(*event.leftover_pct);
  bad_water_->factor = std::clamp(bad_water_factor(event.time) * step, least_of_usual_at_first, 1.0);
  bad_water_->checked_at = event.time;
  if (event.time - bad_water_->since < bad_water_is_normal || event.order->command.basis == basis::overridden) return;
  meal.share = event.ordered_g() * (1 - *event.leftover_pct / 100) / table_g;
  for (const auto& [word, factor] : event.order->command.adjustments) {
    if (reason::is_bad_water(word) || word == reason::cut) meal.share /= factor;
  }
  trend_.add(bands, meal, empty);
}

void Appetite::leave_bad_water(Time time) {
  const double factor = bad_water_factor(time);
  if (factor < 1 && outlasts_bad_water()) set_level({bad_water_->checked_at}, share_at(time).value_or(1) * factor);
  bad_water_.reset();
}

// Harvests and deaths change the pond, and the ration with it. Weighings and counts only change what is known of it,
// which the trays may have shown already: that part must not move the ration a second time.
void Appetite::take_record(const PondContext& context, const CropState& before, const CropState& after) {
  using enum CropState::Cause;
  const auto time = after.since;
  const double change = table_day_g(context, after, time).value_or(0) / table_day_g(context, before, time).value_or(0);
  if (!share_at(time) || !std::isfinite(change) || change <= 0) {
    if (after.cause == population) trend_ = {};
    return;
  }
  if (after.cause == harvest) return take_harvest(change);

  double& share = level_->meal.share;
  const bool is_knowledge = after.cause != mortality;
  const double normal = is_knowledge ? trend_.counted_share() : trend_.usual_share().value_or(1);
  const bool explains_fall = after.cause != weighing && change < 1 && share < has_fallen_below * normal;
  if (explains_fall) {
    share = std::min(share / change, std::max(normal, 1.0));
  } else if (is_knowledge && change > 1 && time - level_->meal.time < evidence_is_fresh) {
    share /= change;
  }
  if (is_knowledge || explains_fall) trend_.rescale(1 / change);
  if (explains_fall && share >= has_fallen_below * normal) trend_.explain_fall(share);
  if (after.cause == population) trend_.counted();
}

// The same animals are a larger part of a pond that holds fewer than the books say.
void Appetite::take_harvest(double change) {
  const auto implied = trend_.implied_share();
  if (!implied || !trend_.implies_losses() || implied->share <= 0) return;
  const double factor = std::max(1 - (1 - change) / implied->share, least_share) / change;
  level_->meal.share = std::max(level_->meal.share * factor, least_share);
  trend_.rescale(factor);
}

void Appetite::set_level(Eaten meal, double share, double tray_step) {
  meal.share = std::max(share, least_share);
  level_ = {meal, tray_step};
}

}  // namespace pondwatch::feeding
