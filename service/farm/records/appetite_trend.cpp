#include "service/farm/records/appetite_trend.hpp"

#include <algorithm>
#include <cmath>

namespace pondwatch::feeding {
namespace {

constexpr Millis meals_remembered = 7 * 24h;
constexpr Millis settling_time = 72h;  // Moults and weather move appetite for a day or two.
constexpr double usual_memory_days = 10;

// Each as a share of what it is compared with. Healthy appetite wanders by a tenth from one day to the next few.
constexpr double sudden_fall = 0.8;
constexpr double slow_fall = 0.68;
constexpr double fall_from_table = 0.6;  // Farms that feed a quarter under the table are common.
constexpr double still_low = 0.87;
constexpr double recovered = 0.92;
constexpr double least_healthy_share = 0.75;

// Whether the water has changed in a way that puts animals off their feed, although no rule cuts for it.
bool water_explains(const Bands& bands, const Eaten& before, const Eaten& now) {
  const auto& oxygen = bands[Quantity::oxygen].under;
  if (oxygen && now.do_mg_l && *now.do_mg_l < std::min(before.do_mg_l.value_or(1e9), oxygen->front()) - 0.3)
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

void AppetiteTrend::add(const Bands& bands, const Eaten& meal, bool wanted_more) {
  auto capped = meal;
  // More than enough oxygen at one meal does not make up for too little at another.
  if (const auto& limits = bands[Quantity::oxygen].under; limits && meal.do_mg_l) {
    capped.do_mg_l = std::min(*meal.do_mg_l, limits->front());
  }
  remember(capped, least_healthy_share);
  review_fall(bands, wanted_more);
  review_losses(bands, wanted_more);
}

void AppetiteTrend::add_logged(const Bands& bands, const Eaten& day) {
  remember(day, 0);
  review_losses(bands, false);
}

void AppetiteTrend::remember(const Eaten& meal, double least_counted_share) {
  if (usual_) {
    const double weight = std::min(to_days(meal.time - usual_->time), 2.0) / usual_memory_days;
    usual_->time = meal.time;
    usual_->share = std::lerp(usual_->share, meal.share, weight);
    move_towards(usual_->temperature_c, meal.temperature_c, weight);
    move_towards(usual_->do_mg_l, meal.do_mg_l, weight);
  }
  std::erase_if(meals_, [&](const Eaten& old) { return meal.time - old.time > meals_remembered; });
  meals_.push_back(meal);
  if (!usual_ && meal.time - meals_.front().time >= 48h) usual_ = mean_between(Time::min(), meal.time);
  counting_since_ = counting_since_.value_or(meal.time);
  if (meal.time - *counting_since_ < settling_time) {
    counted_ = mean_between(*counting_since_ - 1ms, meal.time);
    counted_->share = std::max(counted_->share, least_counted_share);
  }
}

void AppetiteTrend::review_fall(const Bands& bands, bool wanted_more) {
  if (meals_.size() < 2) return;
  const auto& last = meals_.back();
  const auto& before_last = meals_[meals_.size() - 2];
  // The last day, or the last two looks where those are further apart.
  const auto from = std::min(last.time - 24h + 1min, before_last.time - 1ms);
  const auto day = mean_between(from, last.time).value();
  if (fall_) {
    const bool has_settled = last.time - fall_->since >= fall_lasts;
    if (has_settled && usual_) usual_->share = day.share;
    if (has_settled || day.share >= recovered * fall_->share_before) fall_.reset();
    return;
  }
  if (wanted_more) return;
  const auto check = [&](const std::optional<Eaten>& before, double limit) {
    if (fall_ || !before || day.share >= limit * before->share || water_explains(bands, *before, day)) return;
    // It has to have lasted: every look since at least 10 hours ago found it low.
    const auto is_low = [&](const Eaten& meal) { return meal.share < still_low * before->share; };
    const auto first_low = std::find_if_not(meals_.rbegin(), meals_.rend(), is_low).base();
    if (first_low != meals_.end() && last.time - first_low->time >= 10h)
      fall_ = {last.time, before->share, day.share / before->share};
  };
  check(mean_between(from - 4 * 24h, from - 18h), sudden_fall);
  check(usual_, slow_fall);
  if (!usual_) check(Eaten{.share = 1}, fall_from_table);
}

void AppetiteTrend::review_losses(const Bands& bands, bool wanted_more) {
  const auto implied = implied_share();
  if (!implied || implied->share > recovered) implies_losses_ = false;
  if (!implied || implies_losses_ || wanted_more || implied->share >= least_healthy_share) return;
  const auto ate_well = [&](const Eaten& meal) {
    return implied->time - meal.time <= settling_time && meal.share >= still_low * counted_share();
  };
  implies_losses_ = std::ranges::none_of(meals_, ate_well) && !water_explains(bands, *counted_, *implied);
}

void AppetiteTrend::rescale(double factor) {
  for (auto& meal : meals_) meal.share *= factor;
  if (usual_) usual_->share *= factor;
  if (fall_) fall_->share_before *= factor;
}

void AppetiteTrend::counted() {
  counted_.reset();
  counting_since_.reset();
  implies_losses_ = false;
  if (meals_.empty()) return;
  counted_ = mean_between(meals_.back().time - 48h, meals_.back().time);
  counting_since_ = meals_.back().time - settling_time;
}

void AppetiteTrend::explain_fall(double share) {
  if (usual_) usual_->share = share;
  meals_.clear();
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
    if (meal.temperature_c) move_towards(mean.temperature_c, meal.temperature_c, 1 / ++temperatures);
    if (meal.do_mg_l) move_towards(mean.do_mg_l, meal.do_mg_l, 1 / ++oxygens);
  }
  return meals > 0 ? std::optional(mean) : std::nullopt;
}

}  // namespace pondwatch::feeding
