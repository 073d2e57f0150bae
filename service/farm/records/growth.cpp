#include "service/farm/records/growth.hpp"

#include <algorithm>
#include <cmath>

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

std::optional<double> table_meal_g(const PondContext& context, const CropState& state, Time time) {
  const auto meals = static_cast<double>(std::max<std::size_t>(context.pond.meals.size(), 1));
  if (is_blind(context, state, time)) {
    const double planned_g = state.count * blind_day_g_per_animal(context.feeding.blind, crop_day(state, time));
    return std::max(planned_g, table_day_g(context, state.count, state.weighed_g).value_or(0)) / meals;
  }
  const auto day_g = table_day_g(context, state.count, projected_weight_g(context, state, time));
  return day_g ? std::optional(*day_g / meals) : std::nullopt;
}

}  // namespace pondwatch::feeding
