#include "models/feed/days_total.hpp"

#include <algorithm>
#include <span>

#include "models/feed/comparable.hpp"
#include "models/feed/window.hpp"

namespace pondwatch {
namespace {

struct LoggedDay {
  std::chrono::local_days date;
  Intake total;
  std::size_t rows = 0;
};

// Blank meals count as the day's mean, while they are no more than half of them.
LoggedDay sum_logged_day(std::span<const Intake> meals, const Zone& zone) {
  LoggedDay day{feeding_date(meals.front().time, zone), meals.front(), meals.size()};
  double total_g = 0;
  double known = 0;
  for (const Intake& meal : meals) {
    total_g += meal.feed_g.value_or(0);
    known += meal.feed_g ? 1 : 0;
  }
  const auto rows = static_cast<double>(meals.size());
  day.total.feed_g = 2 * known >= rows ? std::optional(total_g * rows / known) : std::nullopt;
  day.total.table_g.reset();
  return day;
}

// The last weeks, without the feed of days that the log's start or a gap cuts short. However long ago the last day
// with feed was, it is among them.
std::vector<LoggedDay> recent_whole_days(std::span<const LoggedDay> past, std::chrono::local_days today) {
  const auto last_weeks = past.last(std::min<std::size_t>(past.size(), habit_days + 1));
  std::vector<LoggedDay> days(last_weeks.begin(), last_weeks.end());
  std::vector<std::size_t> rows;
  rows.reserve(days.size());
  for (const auto& day : days) rows.push_back(day.rows);
  std::sort(rows.begin(), rows.end());
  for (std::size_t index = 0; index < days.size(); ++index) {
    const auto next = index + 1 < days.size() ? days[index + 1].date : today;
    const bool at_edge = index == 0 || (next - days[index - 1].date).count() > 2;
    if (at_edge && days[index].rows < rows[rows.size() / 2]) days[index].total.feed_g.reset();
  }
  const auto fed = [](const LoggedDay& day) { return was_fed(day.total); };
  if (std::ranges::any_of(days, fed)) return days;
  const auto last_fed = std::find_if(past.rbegin(), past.rend(), fed);
  return last_fed == past.rend() ? days : std::vector<LoggedDay>{*last_fed};
}

// For the first day of a log of many small meals, and for logs in which most meals are blank.
std::optional<double> day_from_meals(std::span<const Intake> meals) {
  constexpr int fed_rows_needed = 7;
  double total_g = 0;
  int fed = 0;
  for (const Intake& meal : meals) {
    total_g += meal.feed_g.value_or(0);
    fed += was_fed(meal) ? 1 : 0;
  }
  if (fed < fed_rows_needed) return std::nullopt;
  const auto recent = readable_past(meals, Time::max());
  const double span_days = to_days(recent.back().time - recent.front().time + usual_meal_gap(recent));
  return total_g / fed * static_cast<double>(recent.size()) / span_days;
}

std::optional<double> first_day_g(const FeedPredictor* model, std::span<const LoggedDay> past, const Intake& today) {
  std::vector<Intake> totals;
  std::optional<double> last_fed_g;
  for (const auto& day : past) {
    totals.push_back(day.total);
    if (was_fed(day.total)) last_fed_g = day.total.feed_g;
  }
  if (model == nullptr || !last_fed_g) return last_fed_g;
  return model->predict(totals, today).value_or(*last_fed_g);
}

DaysTotal total_of_days(double first_g, std::span<const LoggedDay> past, const FeedDay& today, int days) {
  std::vector<FeedDay> history;
  for (const auto& [date, total, rows] : past)
    history.push_back({date, total.count, total.mean_weight_g, total.feed_g});
  const FeedHabits habits = read_feed_habits(history, today);
  double total_g = 0;
  for (const double day_g : expected_feed(grown_rations(first_g, habits, days), habits)) total_g += day_g;
  return {total_g, likely_range(total_g, habits, days)};
}

}  // namespace

std::vector<std::optional<DaysTotal>> predict_days_totals(const FeedPredictor* model, const PondIntake& pond,
                                                          int days) {
  std::vector<std::optional<DaysTotal>> totals;
  std::vector<LoggedDay> past;
  for (const auto meals : feeding_days(pond)) {
    const LoggedDay day = sum_logged_day(meals, pond.zone);
    const auto recent = recent_whole_days(past, day.date);
    Intake today = day.total;
    today.feed_g.reset();
    for (const Intake& meal : meals) {
      if (meal.count > 0) today.count = meal.count;
      if (meal.mean_weight_g > 0) today.mean_weight_g = meal.mean_weight_g;
      auto first_g = first_day_g(model, recent, today);
      if (!first_g) {
        const auto earlier = std::ranges::lower_bound(pond.meals, meal.time, {}, &Intake::time);
        first_g = day_from_meals({pond.meals.begin(), earlier});
      }
      totals.emplace_back();
      if (first_g) totals.back() = total_of_days(*first_g, recent, {day.date, today.count, today.mean_weight_g}, days);
    }
    past.push_back(day);
  }
  return totals;
}

}  // namespace pondwatch
