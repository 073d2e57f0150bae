#include "service/farm/records/appetite.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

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
constexpr double deep_cut = 0.6;
constexpr double few_pellets_pct = 5;

// A record is weighed and not judged by eye, so the ration never goes below it, and it is not held just above it.
double step_for_record(double eaten_over_offered) {
  const double step = tray_step(100 * (1 - eaten_over_offered));
  if (eaten_over_offered > 1) return std::min(eaten_over_offered, step);
  return step == 1 ? std::midpoint(eaten_over_offered, 1.0) : std::max(eaten_over_offered, step);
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

std::optional<double> Appetite::share_at(Time time) const {
  if (!level_) return std::nullopt;
  // More than the table is given up sooner than less.
  const double share = level_->meal.share;
  const auto [fresh_days, stale_days] = share > 1 ? std::pair(2.0, 7.0) : std::pair(7.0, 28.0);
  const double trust = (stale_days - to_days(time - level_->meal.time)) / (stale_days - fresh_days);
  return trust > 0 ? std::optional(std::lerp(1.0, share, std::min(trust, 1.0))) : std::nullopt;
}

void Appetite::take(const PondContext& context, const CropState& crop, const FeedingEvent& event) {
  if (event.was_fed() && event.order != nullptr) {
    const double step = event.leftover_pct ? tray_step(*event.leftover_pct) : 1;
    bad_water_factor_ = event.in_bad_water() ? std::clamp(bad_water_factor_ * step, least_share, 1.0) : 1;
  }
  const auto& bands = context.pond.species.bands;
  Eaten meal{event.time};
  if (event.order != nullptr && event.order->command.inputs) {
    meal.temperature_c = event.order->command.inputs->temperature_c;
    meal.do_mg_l = event.order->command.inputs->do_mg_l;
  }
  const auto evidence = is_blind(context, crop, event.time) ? std::nullopt : evidence_in(event);
  if (event.order != nullptr && (evidence || level_)) trend_.add_water(bands, meal);
  if (!evidence) return;
  const double table_g = table_day_g(context, crop, event.time).value_or(0) * day_share_of(context, crop, event);
  if (table_g <= 0) return;
  meal.share = evidence->eaten_g / table_g;
  const double offered_share = evidence->offered_g / table_g;
  const double present_share = std::min(share_at(event.time).value_or(1), context.feeding.most_of_table);
  switch (evidence->kind) {
    case Evidence::Kind::tray:
      return take_tray(context, meal, offered_share, evidence->leftover_pct());
    case Evidence::Kind::eaten:
      empty_trays_ = 0;
      trend_.add(bands, meal, meal.share > offered_share);
      return set_level(meal, offered_share * step_for_record(meal.share / offered_share));
    case Evidence::Kind::logged:
      // One short day in a log is as likely a day without a boat as a change in appetite.
      trend_.add_logged(bands, meal);
      return set_level(meal, share_at(event.time) ? std::lerp(present_share, meal.share, 0.7) : meal.share);
    case Evidence::Kind::one_off:
      // What was left of a larger meal counts only as far as the usual one would have left it too.
      const double step = tray_step(100 * (1 - meal.share / std::min(offered_share, present_share)));
      if (step < 1) set_level(meal, present_share * step, step);
  }
}

void Appetite::take_tray(const PondContext& context, Eaten meal, double offered_share, double leftover_pct) {
  // Once the trays have been emptied twice on the way back, a few pellets on them are no reason to stop.
  const bool empty = tray_is_empty(leftover_pct) || (empty_trays_ >= 2 && leftover_pct <= few_pellets_pct);
  const double usual = trend_.usual_share().value_or(1);
  double step = tray_step(leftover_pct);
  if (step < 1) empty_trays_ = 0;
  recovering_ =
      trend_.fall() || offered_share < deep_cut * usual || (recovering_ && step >= 1 && offered_share < usual);
  if (empty && recovering_) {
    const bool seldom_checked = level_ && meal.time - level_->meal.time >= 10h && empty_trays_ >= 2;
    const double largest =
        recovery_steps.at(std::min(empty_trays_ + (seldom_checked ? 2 : 0), recovery_steps.size() - 1));
    step = std::clamp(std::floor(100 * usual / offered_share) / 100, step, largest);
  }
  empty_trays_ = recovering_ ? empty_trays_ + (empty ? 1 : 0) : 0;
  trend_.add(context.pond.species.bands, meal, empty || empty_trays_ > 2);
  const auto& fall = trend_.fall();
  if (!fall || meal.time - fall->since < first_days_of_a_fall) {
    step = std::max(step, std::min(least_of_usual_at_first * usual / offered_share, 1.0));
  }
  set_level(meal, offered_share * step, step);
}

// Harvests and deaths change the pond, and the ration with it. Weighings and counts only change what is known of it,
// which the trays may have shown already: that part must not move the ration a second time.
void Appetite::take_record(const PondContext& context, const CropState& before, const CropState& after) {
  using Cause = CropState::Cause;
  const auto time = after.since;
  const double change = table_day_g(context, after, time).value_or(0) / table_day_g(context, before, time).value_or(0);
  const auto present_share = share_at(time);
  if (!present_share || !std::isfinite(change) || change <= 0) {
    if (after.cause == Cause::population) trend_ = {};
    return;
  }
  double& share = level_->meal.share;
  if (after.cause == Cause::harvest) {
    const auto implied = trend_.implied_share();
    if (!implied || !trend_.implies_losses() || implied->share <= 0) return;
    // The same animals are a larger part of a pond that holds fewer than the books say.
    const double factor = std::max(1 - (1 - change) / implied->share, least_share) / change;
    share = std::max(share * factor, least_share);
    return trend_.rescale(factor);
  }

  const double normal = after.cause == Cause::mortality ? trend_.usual_share().value_or(1) : trend_.counted_share();
  const bool explains_fall = after.cause != Cause::weighing && change < 1 && share < 0.85 * normal;
  const bool is_fresh = time - level_->meal.time < 48h;
  if (explains_fall) {
    share = std::min(share / change, std::max(normal, 1.0));
  } else if (after.cause != Cause::mortality && change > 1 && is_fresh) {
    share /= change;
  }
  if (after.cause != Cause::mortality || explains_fall) trend_.rescale(1 / change);
  if (explains_fall && share >= 0.85 * normal) trend_.explain_fall(share);
  if (after.cause == Cause::population) trend_.counted();
}

void Appetite::set_level(Eaten meal, double share, double tray_step) {
  meal.share = std::max(share, least_share);
  level_ = {meal, tray_step};
}

}  // namespace pondwatch::feeding
