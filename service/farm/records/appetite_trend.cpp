#include "service/farm/records/appetite_trend.hpp"

#include <algorithm>
#include <cmath>

namespace pondwatch::feeding {
namespace {

constexpr Millis meals_remembered = 5 * 24h;
// Over twice what a meal every quarter of an hour comes to. Without it, a flood of records would cost their square.
constexpr std::size_t most_meals_remembered = 1000;
constexpr Millis settling_time = 72h;       // Moults and weather move appetite for a day or two.
constexpr Millis counting_time = 14 * 24h;  // A crop's first meals show what its full number eats.
constexpr double usual_memory_days = 10;

// Each as a share of what it is compared with. Healthy appetite wanders by a tenth in two days, so the limits are a
// compromise, which was chosen in the simulator.
constexpr double fall_in_a_day = 0.66;
constexpr double fall_in_two_days = 0.78;
constexpr double fall_after_bad_water = 0.72;
constexpr double slow_fall = 0.62;  // From the usual or, before that is known, from the table.
constexpr double stricter_after_passing_fall = 0.88;
constexpr double still_low = 0.88;
constexpr double recovered = 0.92;
constexpr double least_healthy_share = 0.75;  // Farms that feed a quarter under the table are common.

// Whether the water has changed in a way that puts animals off their feed, although no rule cuts for it.
bool water_explains(const Bands& bands, const Eaten& before, const Eaten& now) {
  const auto& oxygen = bands[Quantity::oxygen].under;
  if (oxygen && now.do_mg_l && *now.do_mg_l < std::min(before.do_mg_l.value_or(1e9), oxygen->front()) - 0.15)
    return true;
  if (!before.temperature_c || !now.temperature_c) return false;
  const double warming = *now.temperature_c - *before.temperature_c;
  const auto& band = bands[Quantity::temperature];
  const bool stressed = band.level(*now.temperature_c) > Level::none;
  return warming < -2.5 || (stressed && (band.on_low_side(*now.temperature_c) ? warming < -0.5 : warming > 0.5));
}

void move_towards(std::optional<double>& mean, std::optional<double> value, double weight) {
  if (value) mean = std::lerp(mean.value_or(*value), *value, weight);
}

}  // namespace

void AppetiteTrend::add_water(const Bands& bands, Eaten water) {
  if (!water_.empty() && water.time - water_.back().time < 2h) return;
  // More than enough oxygen at one meal does not make up for too little at another.
  if (const auto& limits = bands[Quantity::oxygen].under; limits && water.do_mg_l) {
    water.do_mg_l = std::min(*water.do_mg_l, limits->front());
  }
  std::erase_if(water_, [&](const Eaten& old) { return water.time - old.time > meals_remembered; });
  water_.push_back(water);
}

void AppetiteTrend::add(const Bands& bands, const Eaten& meal, bool wanted_more) {
  // Where dawn meals are short of oxygen, the day's others tell more.
  const auto has_enough_oxygen = [&](const Eaten& one) {
    return !one.do_mg_l || bands[Quantity::oxygen].low_level(*one.do_mg_l) == Level::none;
  };
  const bool has_better = !meals_.empty() && has_enough_oxygen(meals_.back()) && meal.time - meals_.back().time < 24h;
  if (has_better && !has_enough_oxygen(meal)) return;
  remember(meal);
  review_fall(bands, wanted_more);
  review_losses(bands, wanted_more);
}

void AppetiteTrend::add_logged(const Eaten& day) {
  remember(day);
  counted();
}

void AppetiteTrend::remember(const Eaten& meal) {
  std::erase_if(meals_, [&](const Eaten& old) { return meal.time - old.time > meals_remembered; });
  if (meals_.size() == most_meals_remembered) meals_.erase(meals_.begin());
  meals_.push_back(meal);
  if (usual_) {
    const double weight = fall_ ? 0 : std::min(to_days(meal.time - usual_->time), 2.0) / usual_memory_days;
    const auto day = mean_between(meal.time - 24h, meal.time).value();
    usual_->time = meal.time;
    usual_->share = std::lerp(usual_->share, meal.share, weight);
    move_towards(usual_->temperature_c, day.temperature_c, weight);
    move_towards(usual_->do_mg_l, day.do_mg_l, weight);
  }
  if (!usual_ && meal.time - meals_.front().time >= 48h) {
    usual_ = mean_between(Time::min(), meal.time);
    if (fall_) usual_->share = fall_->share_before;
  }
  counting_since_ = counting_since_.value_or(meal.time);
  const auto counting_for = meal.time - *counting_since_;
  if (counting_for < settling_time || !counted_) {
    counted_ = mean_between(*counting_since_ - 1ms, meal.time);
  } else if (counting_for < counting_time && !fall_ && meal.share >= fall_in_a_day * counted_->share) {
    counted_->share =
        std::lerp(counted_->share, meal.share, to_days(meal.time - counted_->time) / to_days(counting_for));
    counted_->time = meal.time;
  } else {
    return;
  }
  counted_->share = std::max(counted_->share, least_healthy_share);
}

// The last day, or the last two looks where those are further apart.
Time AppetiteTrend::last_day_from() const {
  return std::min(meals_.back().time - 24h + 1min, meals_[meals_.size() - 2].time - 1ms);
}

void AppetiteTrend::compare(const Bands& bands, Time from, const std::optional<Eaten>& before, double limit) {
  const auto now = meals_.back().time;
  const auto since = mean_between(from, now).value();
  const double strictness = std::pow(stricter_after_passing_fall, std::min(passing_falls_, 2));
  if (fall_ || !before || since.share >= limit * strictness * before->share) return;
  if (water_explains(bands, *before, since)) {
    if (!before_bad_water_) before_bad_water_ = before;
    return;
  }
  // It has to have lasted: every look for some 10 hours found it low.
  const auto is_low = [&](const Eaten& meal) { return meal.share < still_low * before->share; };
  const auto first_low = std::find_if_not(meals_.rbegin(), meals_.rend(), is_low).base();
  if (first_low == meals_.end() || now - first_low->time < 10h) return;
  fall_ = {now, before->share, mean_between(first_low->time - 1ms, now)->share / before->share};
}

// Each stretch is compared with the day before it. That is drawn towards the usual, since a fall from a few good days
// means little.
void AppetiteTrend::look_for_fall(const Bands& bands) {
  const auto day_before = [&](Time from) {
    auto before = mean_between(from - 24h, from);
    if (!before) before = mean_between(Time::min(), from);
    if (before && usual_) before->share = std::lerp(before->share, usual_->share, 0.4);
    return before;
  };
  const auto day = last_day_from();
  if (before_bad_water_ && day - before_bad_water_->time > meals_remembered) before_bad_water_.reset();
  compare(bands, day, day_before(day), fall_in_a_day);
  compare(bands, day - 24h, day_before(day - 24h), fall_in_two_days);
  compare(bands, day, before_bad_water_, fall_after_bad_water);
  compare(bands, day, usual_.value_or(Eaten{.share = 1}), slow_fall);
}

void AppetiteTrend::review_fall(const Bands& bands, bool wanted_more) {
  if (meals_.size() < 2) return;
  if (!fall_) {
    if (!wanted_more) look_for_fall(bands);
    return;
  }
  const auto day = mean_between(last_day_from(), meals_.back().time).value();
  if (day.share >= recovered * fall_->share_before) {
    ++passing_falls_;
    fall_.reset();
  } else if (day.time - fall_->since >= fall_lasts) {
    if (usual_) usual_->share = day.share;
    fall_.reset();
  } else if (const double left = day.share / fall_->share_before; day.time - fall_->since >= 24h && !wanted_more) {
    if (left < fall_in_a_day * fall_->share_left) fall_ = {day.time, fall_->share_before, left};  // Worse again.
  }
}

void AppetiteTrend::review_losses(const Bands& bands, bool wanted_more) {
  const auto implied = implied_share();
  if (!implied || implied->share > still_low) implies_losses_ = false;
  if (!implied || implies_losses_ || wanted_more || implied->share >= (fall_ ? least_healthy_share : slow_fall)) return;
  const auto ate_well = [&](const Eaten& meal) {
    return implied->time - meal.time <= settling_time && meal.share >= still_low * counted_share();
  };
  implies_losses_ = std::ranges::none_of(meals_, ate_well) && !water_explains(bands, *counted_, *implied);
}

void AppetiteTrend::rescale(double factor) {
  for (auto& meal : meals_) meal.share *= factor;
  if (usual_) usual_->share *= factor;
  if (before_bad_water_) before_bad_water_->share *= factor;
  if (fall_) fall_->share_before *= factor;
}

void AppetiteTrend::counted() {
  counted_.reset();
  counting_since_.reset();
  implies_losses_ = false;
  if (meals_.empty()) return;
  counted_ = mean_between(meals_.back().time - 48h, meals_.back().time);
  counting_since_ = meals_.back().time - counting_time;
}

void AppetiteTrend::explain_fall(double share) {
  if (usual_) usual_->share = share;
  meals_.clear();
  before_bad_water_.reset();
  fall_.reset();
  implies_losses_ = false;
}

std::optional<double> AppetiteTrend::usual_share() const {
  return usual_ ? std::optional(usual_->share) : std::nullopt;
}

double AppetiteTrend::counted_share() const { return counted_ ? counted_->share : 1; }

std::optional<Eaten> AppetiteTrend::implied_share() const {
  if (meals_.empty() || !counted_ || counted_->share <= 0) return std::nullopt;
  const auto until = meals_.back().time;
  if (until - meals_.front().time < settling_time) return std::nullopt;
  auto mean = mean_between(until - settling_time, until).value();
  mean.share = std::min(mean.share / counted_->share, 1.0);
  return mean;
}

std::optional<Eaten> AppetiteTrend::mean_between(Time after, Time until) const {
  Eaten mean;
  double meals = 0;
  double temperatures = 0;
  double oxygens = 0;
  for (const auto& meal : meals_) {
    if (meal.time <= after || meal.time > until) continue;
    mean.time = meal.time;
    mean.share = std::lerp(mean.share, meal.share, 1 / ++meals);
  }
  for (const auto& water : water_) {
    if (water.time <= after || water.time > until) continue;
    if (water.temperature_c) move_towards(mean.temperature_c, water.temperature_c, 1 / ++temperatures);
    if (water.do_mg_l) move_towards(mean.do_mg_l, water.do_mg_l, 1 / ++oxygens);
  }
  return meals > 0 ? std::optional(mean) : std::nullopt;
}

}  // namespace pondwatch::feeding
