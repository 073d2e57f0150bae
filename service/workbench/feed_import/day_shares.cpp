#include "service/workbench/feed_import/day_shares.hpp"

#include <algorithm>
#include <cmath>

namespace pondwatch::feed_import {
namespace {

using DayRows = std::span<const Intake>;

constexpr double least_day_share = 0.001;

double day_total_g(DayRows day) {
  double total_g = 0;
  for (const Intake& meal : day) total_g += meal.feed_g.value_or(0);
  return total_g;
}

bool is_filled_in(DayRows day) {
  return day_total_g(day) > 0 && std::ranges::all_of(day, [](const Intake& meal) { return meal.feed_g.has_value(); });
}

// The nearby days that are filled in and have the median number of meals.
std::vector<DayRows> usual_days_near(std::span<const DayRows> days, std::size_t index) {
  constexpr std::size_t reach = 7;
  std::vector<DayRows> near;
  for (std::size_t other = index - std::min(index, reach); other < std::min(days.size(), index + reach + 1); ++other) {
    if (other != index && is_filled_in(days[other])) near.push_back(days[other]);
  }
  if (near.empty()) return near;
  std::ranges::sort(near, {}, &DayRows::size);
  const std::size_t meals = near[near.size() / 2].size();
  std::erase_if(near, [&](DayRows day) { return day.size() != meals; });
  return near;
}

double usual_share_at(std::span<const DayRows> usual, Time time) {
  const auto hours_apart = [&](const Intake& meal) { return std::abs(std::remainder(to_hours(meal.time - time), 24)); };
  double total = 0;
  for (const auto day : usual) total += std::ranges::min(day, {}, hours_apart).feed_g.value_or(0) / day_total_g(day);
  return total / static_cast<double>(usual.size());
}

// A short day between two logged ones is what the farm fed. At either end of the log, or of a gap, rows are missing.
bool is_cut_short(std::span<const DayRows> days, std::size_t index, std::size_t usual_meals, const Zone& zone) {
  if (days[index].size() >= usual_meals) return false;
  if (index == 0 || index + 1 == days.size()) return true;
  return (feeding_date(days[index + 1].front().time, zone) - feeding_date(days[index - 1].front().time, zone)).count() >
         2;
}

// A missed or mistyped meal would distort the shares of the others, and a mistyped one would no longer look wrong.
bool has_odd_meal(DayRows day, std::span<const DayRows> usual) {
  return day.size() > 1 && std::ranges::any_of(day, [&](const Intake& meal) {
           const double share = meal.feed_g.value_or(0) / day_total_g(day);
           const double expected = usual_share_at(usual, meal.time);
           return (expected > 0.05 && share < expected / 20) ||
                  (share > 0.5 && share * (1 - expected) > 5 * expected * (1 - share));
         });
}

}  // namespace

std::vector<double> day_shares(const PondIntake& rows) {
  const auto days = feeding_days(rows);
  std::vector<double> shares;
  for (std::size_t index = 0; index < days.size(); ++index) {
    const DayRows day = days[index];
    const auto usual = usual_days_near(days, index);
    const bool speaks_for_itself = usual.empty() || (is_filled_in(day) && !has_odd_meal(day, usual) &&
                                                     !is_cut_short(days, index, usual.front().size(), rows.zone));
    for (const Intake& meal : day) {
      const double own =
          is_filled_in(day) ? meal.feed_g.value_or(0) / day_total_g(day) : 1 / static_cast<double>(day.size());
      const double share = speaks_for_itself ? own : usual_share_at(usual, meal.time);
      shares.push_back(std::max(std::round(share * 1e4) / 1e4, least_day_share));
    }
  }
  return shares;
}

}  // namespace pondwatch::feed_import
