#include "models/feed/pond_log.hpp"

namespace pondwatch {

std::chrono::local_days feeding_date(Time time, const Zone& zone) {
  return std::chrono::floor<std::chrono::days>(zone.to_local(time) - feeding_day_start);
}

std::vector<std::span<const Intake>> feeding_days(const PondIntake& pond) {
  const auto day_of = [&](std::size_t row) { return feeding_date(pond.meals[row].time, pond.zone); };
  std::vector<std::span<const Intake>> days;
  for (std::size_t first = 0, end = 0; first < pond.meals.size(); first = end) {
    const auto day = day_of(first);
    while (end < pond.meals.size() && day_of(end) == day) ++end;
    days.push_back(std::span(pond.meals).subspan(first, end - first));
  }
  return days;
}

bool logs_each_meal(const PondIntake& pond) { return 2 * pond.meals.size() > 3 * feeding_days(pond).size(); }

PondIntake daily_totals(const PondIntake& pond) {
  const auto add = [](std::optional<double>& total, std::optional<double> part) {
    total = total && part ? std::optional(*total + *part) : std::nullopt;
  };
  PondIntake totals{pond.pond, {}, pond.zone};
  for (const auto day : feeding_days(pond)) {
    Intake& total = totals.meals.emplace_back(day.front());
    for (const Intake& meal : day.subspan(1)) {
      add(total.feed_g, meal.feed_g);
      add(total.table_g, meal.table_g);
    }
  }
  return totals;
}

}  // namespace pondwatch
