#include "models/feed/window.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/feed/comparable.hpp"
#include "proto/base/strings.hpp"

namespace pondwatch {
namespace {

using Comparables = std::span<const ComparableMeal>;

constexpr std::array<std::string_view, 2> feed_form_names{"ratio", "published"};
constexpr std::array published_input_names{"mean_weight_g", "count", "temperature_c", "do_mg_l"};
constexpr std::array ratio_step_names{"present", "intake_ratio",       "repeated",
                                      "age",     "temperature_change", "oxygen_change"};
constexpr std::array ratio_extra_names{
    "meals_per_day", "has_table", "has_evidence", "fasted_1_ago", "fasted_2_ago", "fasted_7_ago", "share_repeated",
    "spread",        "young",     "few_animals",  "has_water",    "warmth",       "oxygen",       "since"};
constexpr std::size_t feed_steps = comparable_meal_limit;
constexpr int ratio_term_count = 15;
constexpr double fastest_growth_per_day = 0.1;
constexpr double inertia_share = 0.16;
constexpr double ample_oxygen_mg_l = 5.5;

// Keeps a wild row from throwing the network far outside what it was trained on.
float network_input(double value) { return std::isnan(value) ? 0 : static_cast<float>(std::clamp(value, -3.0, 3.0)); }

double mean_amount(Comparables meals, std::size_t count) {
  double total = 0;
  count = std::min(count, meals.size());
  for (const auto& meal : meals.first(count)) total += meal.amount_g;
  return total / static_cast<double>(count);
}

std::vector<double> sorted_amounts(Comparables meals, std::size_t count) {
  std::vector<double> amounts;
  for (const auto& meal : meals.first(std::min(count, meals.size()))) amounts.push_back(meal.amount_g);
  std::sort(amounts.begin(), amounts.end());
  return amounts;
}

double median_amount(Comparables meals, std::size_t count) {
  const auto amounts = sorted_amounts(meals, count);
  return (amounts[amounts.size() / 2] + amounts[(amounts.size() - 1) / 2]) / 2;
}

// A farm that feeds by the sack repeats an amount exactly, and is then likely to repeat it again.
bool repeats_earlier(Comparables meals, std::size_t index) {
  return index + 1 < meals.size() && std::abs(meals[index].amount_g / meals[index + 1].amount_g - 1) < 0.002;
}

// Both are scaled so that 1 is about the change that would move appetite by all of itself.
double temperature_change(const ComparableMeal& then, const Intake& next) {
  return then.temperature_c && next.temperature_c
             ? std::clamp(*next.temperature_c - *then.temperature_c, -8.0, 8.0) / 20
             : 0;
}

double oxygen_change(const ComparableMeal& then, const Intake& next) {
  if (!then.do_mg_l || !next.do_mg_l) return 0;
  return (std::min(*next.do_mg_l, ample_oxygen_mg_l) - std::min(*then.do_mg_l, ample_oxygen_mg_l)) / 4;
}

double mean_change(Comparables meals, const Intake& next, double (*change)(const ComparableMeal&, const Intake&)) {
  double total = 0;
  for (const auto& meal : meals) total += change(meal, next);
  return total / static_cast<double>(meals.size());
}

// How the day's other meals went, as shares above or below their own last and usual amounts.
struct OtherMeals {
  double against_last = 0;
  double against_usual = 0;
};

OtherMeals other_meals_since(std::span<const Intake> past, const Intake& next, double days, Millis meal_gap) {
  constexpr std::size_t meals_read = 6;
  double eaten = 0;
  double last = 0;
  double usual = 0;
  for (std::size_t row = past.size(); row-- > 0 && past.size() - row <= meals_read;) {
    if (to_days(next.time - past[row].time) >= std::min(days, 1.0)) break;
    if (!was_fed(past[row]) || cut_for_oxygen(past[row], next)) continue;
    const auto meals = comparable_meals(past.first(row), past[row], meal_gap);
    if (meals.empty()) continue;
    eaten += *past[row].feed_g;
    last += meals.front().amount_g;
    usual += mean_amount(meals, feed_steps);
  }
  if (eaten == 0) return {};
  return {std::clamp(eaten / last - 1, -0.7, 0.7), std::clamp(eaten / usual - 1, -0.7, 0.7)};
}

// The table stands in for the meal before the first evidence, eaten in the water of the last meal.
ComparableMeal table_as_meal(std::span<const Intake> past, const Intake& next) {
  const Intake& last = past.empty() ? next : past.back();
  const bool cut = cut_for_oxygen(last, next);
  return {.amount_g = *next.table_g,
          .age_days = 1,
          .temperature_c = last.temperature_c,
          .do_mg_l = cut ? std::nullopt : last.do_mg_l};
}

void add_ratio_steps(std::vector<float>& input, Comparables meals, const Intake& next, double level_g) {
  input.assign((feed_steps - meals.size()) * ratio_step_names.size(), 0);
  for (std::size_t index = meals.size(); index-- > 0;) {
    const auto& meal = meals[index];
    const double since_newer = meal.age_days - (index == 0 ? 0 : meals[index - 1].age_days);
    for (const double value :
         {1.0, 4 * (meal.amount_g - meals.front().amount_g) / level_g, repeats_earlier(meals, index) ? 1.0 : 0.0,
          std::log(std::max(since_newer, 0.25)), 4 * temperature_change(meal, next), 4 * oxygen_change(meal, next)}) {
      input.push_back(network_input(value));
    }
  }
}

// Each term is a way in which the next meal might differ from the last, and the network says how far each counts.
// After a run of equal meals in steady water nearly all are zero, so noise in the weights cannot spoil such a run.
std::vector<double> ratio_terms(Comparables meals, const Intake& next, const OtherMeals& others, double level_g) {
  const ComparableMeal& last = meals.front();
  const double last_g = last.amount_g;
  const bool just_stocked = !has_table(next) && next.mean_weight_g < 2 && meals.size() < feed_steps;
  const double start_of_crop = just_stocked ? 1 / static_cast<double>(meals.size()) : 0;
  return {level_g / 10,
          mean_amount(meals, 2) - last_g,
          median_amount(meals, 3) - last_g,
          mean_amount(meals, feed_steps) - last_g,
          median_amount(meals, feed_steps) - last_g,
          sorted_amounts(meals, 4).back() - last_g,
          last_g * std::clamp(last.growth, -0.2, 0.2),
          last_g * std::clamp(last.count_drift, -0.7, 0.7),
          last_g * start_of_crop,
          level_g * others.against_last,
          level_g * others.against_usual,
          level_g * temperature_change(last, next),
          level_g * mean_change(meals, next, temperature_change),
          level_g * oxygen_change(last, next),
          level_g * mean_change(meals, next, oxygen_change)};
}

// Farms that rest the ponds once a week feed in a weekly rhythm around that day.
double fasted(std::span<const Intake> past, const Intake& next, int days_ago) {
  const auto rows = readable_past(past, next.time - days_ago * 24h + 1h);
  return !rows.empty() && rows.back().time > next.time - days_ago * 24h - 1h && rows.back().feed_g == 0.0 ? 1 : 0;
}

double share_repeated(Comparables meals) {
  double repeats = 0;
  for (std::size_t index = 0; index < meals.size(); ++index) repeats += repeats_earlier(meals, index) ? 1 : 0;
  return repeats / feed_steps;
}

// Raises earlier amounts by the slowest daily growth seen since any of them, so that a noisy weighing raises nothing.
void allow_for_growth(std::vector<ComparableMeal>& meals) {
  double rate = fastest_growth_per_day;
  for (const auto& meal : meals) rate = std::min(rate, std::max(0.0, meal.growth / meal.age_days));
  for (auto& meal : meals) {
    const double growth = rate * std::min(meal.age_days, 14.0);
    meal.amount_g *= std::exp(intake_by_weight_power * growth);
    meal.growth -= growth;
  }
}

}  // namespace

std::string_view name(FeedForm form) { return feed_form_names.at(static_cast<std::size_t>(form)); }

std::optional<FeedForm> parse_feed_form(std::string_view text) { return parse_enum<FeedForm>(feed_form_names, text); }

std::vector<std::string> feed_input_names(FeedForm form) {
  if (form == FeedForm::published) return {published_input_names.begin(), published_input_names.end()};
  std::vector<std::string> names(ratio_step_names.begin(), ratio_step_names.end());
  names.insert(names.end(), ratio_extra_names.begin(), ratio_extra_names.end());
  return names;
}

nn::NetworkShape feed_network_shape(FeedForm form, nn::Architecture architecture) {
  nn::NetworkShape shape{.architecture = architecture, .inputs = published_input_names.size(), .steps = feed_steps};
  if (architecture == nn::Architecture::flat) shape.hidden = 16;
  if (form == FeedForm::published) return shape;
  shape.inputs = ratio_step_names.size();
  shape.extras = ratio_extra_names.size();
  shape.hidden = 16;
  shape.outputs = ratio_term_count;
  return shape;
}

double FeedWindow::unbounded_g(std::span<const float> outputs) const {
  return std::inner_product(terms_g.begin(), terms_g.end(), outputs.begin(), base_g);
}

double FeedWindow::predicted_g(std::span<const float> outputs) const {
  const double change_g = unbounded_g(outputs) - base_g;
  const double grams = base_g + std::copysign(std::fdim(std::abs(change_g), inertia_g), change_g);
  return std::min(std::max(grams, lowest_g), highest_g);
}

std::span<const Intake> readable_past(std::span<const Intake> rows, Time next) {
  const auto end = std::partition_point(rows.begin(), rows.end(), [&](const Intake& row) { return row.time < next; });
  const std::span past(rows.begin(), end);
  return past.last(std::min(past.size(), feed_history_rows));
}

std::optional<FeedWindow> ratio_window(std::span<const Intake> past, const Intake& next) {
  const Millis meal_gap = usual_meal_gap(past);
  auto meals = comparable_meals(past, next, meal_gap);
  const bool has_evidence = !meals.empty();
  if (has_table(next) && meals.size() < feed_steps) meals.push_back(table_as_meal(past, next));
  if (meals.empty()) return std::nullopt;
  if (share_repeated(meals) == 0) allow_for_growth(meals);

  const double level_g = mean_amount(meals, 3);
  const auto amounts = sorted_amounts(meals, feed_steps);
  const OtherMeals others = other_meals_since(past, next, meals.front().age_days, meal_gap);
  FeedWindow window{.base_g = meals.front().amount_g, .terms_g = ratio_terms(meals, next, others, level_g)};
  window.lowest_g = amounts.front() * (has_table(next) ? 0.9 : 0.3);
  window.highest_g = amounts.back() * (has_table(next) ? 1.1 : 1.7);
  if (!has_table(next)) window.inertia_g = inertia_share * share_repeated(meals) * window.base_g;
  add_ratio_steps(window.input, meals, next, level_g);

  // In the order of ratio_extra_names.
  const double meals_per_day = -std::log(to_days(meal_gap));
  const double spread = 2 * (amounts.back() - amounts.front()) / level_g;
  const double young =
      next.mean_weight_g > 0 && !has_table(next) ? std::max(0.0, std::log(5 / next.mean_weight_g)) / 2 : 0;
  const double few_animals = next.count > 0 ? std::max(0.0, std::log(1000 / next.count)) / 3 : 0;
  const double has_water = next.temperature_c || next.do_mg_l ? 1 : 0;
  const double warmth = (next.temperature_c.value_or(28) - 28) / 5;
  const double oxygen = (std::min(next.do_mg_l.value_or(ample_oxygen_mg_l), ample_oxygen_mg_l) - ample_oxygen_mg_l) / 2;
  for (const double value :
       {meals_per_day, has_table(next) ? 1.0 : 0.0, has_evidence ? 1.0 : 0.0, fasted(past, next, 1),
        fasted(past, next, 2), fasted(past, next, 7), 2 * share_repeated(meals), spread, young, few_animals, has_water,
        warmth, oxygen, 4 * others.against_usual}) {
    window.input.push_back(network_input(value));
  }
  return window;
}

std::array<double, 5> published_columns(const Intake& meal) {
  return {meal.mean_weight_g > 0 ? meal.mean_weight_g : NAN, meal.count > 0 ? meal.count : NAN,
          meal.temperature_c.value_or(NAN), meal.do_mg_l.value_or(NAN), meal.feed_g.value_or(NAN)};
}

// A short history repeats its first row, and a missing value holds the one before, or else the middle of the range.
FeedWindow published_window(std::span<const Intake> past, const Intake& next, const MinMaxScaler& scaling) {
  constexpr std::size_t feed_column = published_input_names.size();
  FeedWindow window{.base_g = scaling.low[feed_column],
                    .terms_g = {scaling.high[feed_column] - scaling.low[feed_column]},
                    .highest_g = 2 * scaling.high[feed_column]};
  std::array<float, feed_column> held{0.5F, 0.5F, 0.5F, 0.5F};
  for (std::size_t back = feed_steps; back > 0; --back) {
    const auto columns = published_columns(past.empty() ? next : past[past.size() - std::min(back, past.size())]);
    for (std::size_t column = 0; column < feed_column; ++column) {
      if (!std::isnan(columns[column]) && !std::isnan(scaling.low[column])) {
        held[column] = network_input(scaling.scale(column, columns[column]));
      }
    }
    window.input.insert(window.input.end(), held.begin(), held.end());
  }
  return window;
}

}  // namespace pondwatch
