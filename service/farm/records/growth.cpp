#include "service/farm/records/growth.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace pondwatch::feeding {
namespace {

// Grams of table feed for a gram of growth. The first is poor on purpose: a projection that errs should underfeed.
constexpr double assumed_conversion = 2;
constexpr double best_conversion = 0.8;
constexpr double fastest_share_without_table = 0.04;

int whole_days(Millis span) { return static_cast<int>(std::clamp(to_days(span), 0.0, 1e5)); }

int last_blind_day(const PondContext& context, const CropState& state) {
  return state.blind_plan ? static_cast<int>(context.feeding.blind.rows.back().first) : 0;
}

double blind_day_g_per_animal(const BlindPlan& plan, int day) {
  const auto above = std::ranges::upper_bound(plan.rows, day, {}, &std::pair<double, double>::first);
  double grams = above == plan.rows.end() ? plan.rows.back().second : above->second;
  if (above != plan.rows.begin() && above != plan.rows.end()) {
    const auto below = std::prev(above);
    grams = std::lerp(below->second, above->second, (day - below->first) / (above->first - below->first));
  }
  return grams / 100'000;
}

// Post-larvae also graze on the pond, and put on about the weight of their feed.
double weight_after_blind_days(const PondContext& context, const CropState& state, Time time) {
  const int first = crop_day(state, state.weighed_at);
  const int last = std::min(first + whole_days(time - state.weighed_at) - 1, last_blind_day(context, state));
  double weight_g = state.weighed_g;
  for (int day = first; day <= last; ++day) weight_g += blind_day_g_per_animal(context.feeding.blind, day);
  return weight_g;
}

double fastest_gain_g(const PondContext& context, double weight_g) {
  const auto feed_g = table_day_g(context, 1, weight_g);
  return feed_g ? *feed_g / best_conversion : weight_g * fastest_share_without_table;
}

double ramp_limit_on(const std::optional<CropState::Ramp>& ramp, int day) {
  constexpr double daily_rise = 1.09;
  return ramp ? ramp->each_g * std::pow(daily_rise, day - ramp->day) : std::numeric_limits<double>::infinity();
}

// Animals that have been weighed ahead of the plan get what the table gives for that weight.
double blind_each_g(const PondContext& context, const CropState& state, int day) {
  const double by_weight_g = table_day_g(context, 1, state.weighed_g).value_or(0);
  return std::max(blind_day_g_per_animal(context.feeding.blind, day),
                  std::min(by_weight_g, ramp_limit_on(state.ramp, day)));
}

}  // namespace

int crop_day(const CropState& state, Time time) { return whole_days(time - state.stocked_at) + 1; }

bool starts_blind(const PondContext& context, double mean_weight_g) {
  const auto& plan = context.feeding.blind;
  return mean_weight_g < plan.under_g && !plan.rows.empty() &&
         std::ranges::find(plan.species, context.pond.species.name) != plan.species.end();
}

bool is_blind(const PondContext& context, const CropState& state, Time time) {
  return crop_day(state, time) <= last_blind_day(context, state);
}

int days_unweighed(const PondContext& context, const CropState& state, Time time) {
  return whole_days(time - std::max<Time>(state.weighed_at, state.stocked_at + last_blind_day(context, state) * 24h));
}

double expected_count(const PondContext& context, const CropState& state, Time time) {
  const auto alive_at = [&](Time then) { return context.pond.species.survival.share_after(crop_day(state, then) - 1); };
  return std::round(state.expected_count * alive_at(std::max(time, state.since)) / alive_at(state.since));
}

double projected_weight_g(const PondContext& context, const CropState& state, Time time) {
  double weight_g = weight_after_blind_days(context, state, time);
  const int days = std::min(days_unweighed(context, state, time), projection_limit_days);
  if (state.daily_gain_g && state.gain_is_typical) {
    return weight_g + days * std::clamp(*state.daily_gain_g, 0.0, fastest_gain_g(context, weight_g));
  }
  for (int day = 0; day < days; ++day) weight_g += table_day_g(context, 1, weight_g).value_or(0) / assumed_conversion;
  return weight_g;
}

double heaviest_weight_g(const PondContext& context, const CropState& state, Time time) {
  double weight_g = weight_after_blind_days(context, state, time) * (state.blind_plan ? 2.5 : 1);
  const int days = std::min(days_unweighed(context, state, time), 365);
  for (int day = 0; day < days; ++day) weight_g += fastest_gain_g(context, weight_g);
  return weight_g;
}

std::optional<double> table_day_g(const PondContext& context, double count, double mean_weight_g) {
  const auto percent = context.pond.species.feed_table.percent_per_day(mean_weight_g);
  return percent ? std::optional(count * mean_weight_g * *percent / 100) : std::nullopt;
}

std::optional<double> table_each_g(const PondContext& context, const CropState& state, Time time) {
  if (is_blind(context, state, time)) return blind_each_g(context, state, crop_day(state, time));
  return table_day_g(context, 1, projected_weight_g(context, state, time));
}

std::optional<double> table_day_g(const PondContext& context, const CropState& state, Time time) {
  const auto each_g = table_each_g(context, state, time);
  return each_g ? std::optional(*each_g * expected_count(context, state, time)) : std::nullopt;
}

double ramp_limit_each_g(const PondContext& context, const CropState& state, Time time) {
  const int day = crop_day(state, time);
  const int last = last_blind_day(context, state);
  if (day <= last) return std::numeric_limits<double>::infinity();
  const bool plan_ran_out = state.blind_plan && (!state.ramp || state.ramp->day <= last);
  return ramp_limit_on(plan_ran_out ? CropState::Ramp{last, blind_each_g(context, state, last)} : state.ramp, day);
}

std::optional<CropState::Ramp> ramp_from(const PondContext& context, const CropState& state, Time time) {
  constexpr int days_after_plan = 14;  // The first weighing may come a little late.
  const auto each_g = table_each_g(context, state, time);
  if (!each_g) return std::nullopt;
  const int day = crop_day(state, time);
  const double limit_g = ramp_limit_each_g(context, state, time);
  const bool on_the_way =
      limit_g < *each_g || (state.blind_plan && day <= last_blind_day(context, state) + days_after_plan);
  return on_the_way ? std::optional(CropState::Ramp{day, std::min(*each_g, limit_g)}) : std::nullopt;
}

}  // namespace pondwatch::feeding
