#include "models/feed/comparable.hpp"

#include <algorithm>
#include <cmath>

namespace pondwatch {
namespace {

using RowNumbers = std::vector<std::size_t>;

// The log change between two rows that means another crop, not growth or a weekly weighing.
constexpr double weight_jump_limit = 0.9;
constexpr double evidence_fresh_days = 7;   // Beside a table, older evidence fades...
constexpr double evidence_stale_days = 28;  // ...until it is the table again.

// A harvest or a die-off, rather than daily losses or the few animals that are moved in and out of a small tank.
double count_jump_limit(double count) { return std::max(0.04, count > 0 ? 4 / std::sqrt(count) : 0); }

// Follows one figure back through the rows, telling its jumps from its drift. Zero is a missing value.
class StockChange {
 public:
  explicit StockChange(double now) : later_(now) {}

  void step_back(double earlier, double jump_limit) {
    if (!(earlier > 0)) return;
    if (later_ > 0 && later_ != earlier) {
      const double change = std::log(later_) - std::log(earlier);
      (std::abs(change) > jump_limit ? jumps_ : drift_) += change;
    }
    later_ = earlier;
  }

  [[nodiscard]] double jumps() const { return jumps_; }
  [[nodiscard]] double drift() const { return drift_; }

 private:
  double later_;
  double jumps_ = 0;
  double drift_ = 0;
};

// The first few that were fed; those cut for oxygen only if there is nothing else, not even a table.
RowNumbers informative_rows(std::span<const Intake> past, const Intake& next, const RowNumbers& candidates) {
  RowNumbers whole;
  RowNumbers cut;
  for (const std::size_t row : candidates) {
    if (!was_fed(past[row])) continue;
    auto& rows = cut_for_oxygen(past[row], next) ? cut : whole;
    if (rows.size() < comparable_meal_limit) rows.push_back(row);
    if (whole.size() == comparable_meal_limit) break;
  }
  return whole.empty() && !has_table(next) ? cut : whole;
}

std::vector<ComparableMeal> convert_to_next_stock(std::span<const Intake> past, const Intake& next,
                                                  const RowNumbers& rows) {
  std::vector<ComparableMeal> meals;
  StockChange count(next.count);
  StockChange weight(next.mean_weight_g);
  std::size_t reached = past.size();
  for (const std::size_t row : rows) {
    while (reached > row) {
      const Intake& earlier = past[--reached];
      count.step_back(earlier.count, count_jump_limit(earlier.count));
      weight.step_back(earlier.mean_weight_g, weight_jump_limit);
    }
    const Intake& then = past[row];
    ComparableMeal meal{
        .age_days = to_days(next.time - then.time), .temperature_c = then.temperature_c, .do_mg_l = then.do_mg_l};
    if (has_table(then) && has_table(next)) {
      const double trust = (evidence_stale_days - meal.age_days) / (evidence_stale_days - evidence_fresh_days);
      meal.amount_g = *next.table_g * std::lerp(1.0, *then.feed_g / *then.table_g, std::clamp(trust, 0.0, 1.0));
    } else {
      meal.amount_g = *then.feed_g * std::exp(count.jumps() + intake_by_weight_power * weight.jumps());
      meal.count_drift = count.drift();
      meal.growth = weight.drift();
    }
    meals.push_back(meal);
  }
  return meals;
}

// Some logs list a meal, such as a supplement, that is never eaten while the others are.
bool never_eaten(std::span<const Intake> past, const RowNumbers& same_hour, std::size_t latest_fed) {
  if (same_hour.size() < 2 || latest_fed < same_hour.front()) return false;
  return std::all_of(same_hour.begin(), same_hour.end(), [&](std::size_t row) { return past[row].feed_g == 0.0; });
}

}  // namespace

bool cut_for_oxygen(const Intake& meal, const Intake& next) {
  if (!meal.do_mg_l || *meal.do_mg_l >= short_of_oxygen_mg_l) return false;
  return !next.do_mg_l || *next.do_mg_l > *meal.do_mg_l + 1.5;
}

Millis usual_meal_gap(std::span<const Intake> past) {
  constexpr std::size_t gaps_wanted = 15;
  std::vector<Millis> gaps;
  for (std::size_t row = past.size(); row-- > 1 && gaps.size() < gaps_wanted;) {
    if (past[row].time > past[row - 1].time) gaps.push_back(past[row].time - past[row - 1].time);
  }
  if (gaps.empty()) return 24h;
  std::sort(gaps.begin(), gaps.end());
  return std::min<Millis>(gaps[(gaps.size() - 1) / 2], 24h);
}

RowNumbers same_hour_rows(std::span<const Intake> past, Time next, Millis meal_gap) {
  RowNumbers rows;
  std::chrono::days last_day{0};
  Millis last_offset{};
  for (std::size_t row = past.size(); row-- > 0;) {
    const Millis age = next - past[row].time;
    const auto day = std::chrono::round<std::chrono::days>(age);
    const Millis offset = std::chrono::abs(age - day);
    if (day.count() == 0 || 2 * offset >= meal_gap) continue;
    if (day == last_day) {
      if (offset >= last_offset) continue;
      rows.pop_back();
    }
    rows.push_back(row);
    last_day = day;
    last_offset = offset;
  }
  return rows;
}

std::vector<ComparableMeal> comparable_meals(std::span<const Intake> past, const Intake& next, Millis meal_gap) {
  RowNumbers every_row(past.size());
  for (std::size_t i = 0; i < past.size(); ++i) every_row[i] = past.size() - 1 - i;
  const RowNumbers latest = informative_rows(past, next, every_row);
  if (latest.empty()) return {};

  const RowNumbers same_hour = same_hour_rows(past, next.time, meal_gap);
  const RowNumbers same_meal = informative_rows(past, next, same_hour);
  // A table makes meals of different hours comparable, so there fresh evidence soon outweighs the right hour.
  const Millis patience = has_table(next) ? 36h : 7 * 24h;
  if (!same_meal.empty() && past[latest.front()].time - past[same_meal.front()].time < patience) {
    return convert_to_next_stock(past, next, same_meal);
  }
  auto meals = convert_to_next_stock(past, next, latest);
  if (!has_table(next) && never_eaten(past, same_hour, latest.front())) {
    for (auto& meal : meals) meal.amount_g /= 100;
  }
  return meals;
}

}  // namespace pondwatch
