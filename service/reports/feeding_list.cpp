#include "service/reports/feeding_list.hpp"

#include <map>

namespace pondwatch {

std::string_view feeding_status(const feeding::FeedingEvent& event) {
  if (event.is_extra()) return "extra";
  if (event.order == nullptr) return "given";
  const auto& order = *event.order;
  if (event.record != nullptr && feeding::dispensed_g(order).value_or(0) == 0) return "given";
  if (order.result) return name(order.result->status);
  return order.command.amount_g > 0 ? "unconfirmed" : "withheld";
}

std::optional<Time> window_start(const feeding::FeedingEvent& event) {
  return event.is_dose() ? std::optional(event.order->command.inputs->meal_start) : std::nullopt;
}

double ListedMeal::ordered_g() const {
  double sum = 0;
  for (const auto* event : events) sum += event->ordered_g();
  return sum;
}

double ListedMeal::given_g() const {
  double sum = 0;
  for (const auto* event : events) sum += event->given_g();
  return sum;
}

std::vector<ListedMeal> list_meals(std::span<const feeding::FeedingEvent> feedings, store::Period period) {
  std::vector<ListedMeal> meals;
  std::map<Time, std::size_t> windows;
  for (const auto& event : feedings) {
    // Feed given by hand has a row of its own, where it can be found.
    const auto start = feeding_status(event) != "given" ? window_start(event) : std::nullopt;
    const auto place = start ? windows.try_emplace(*start, meals.size()).first->second : meals.size();
    if (place == meals.size()) meals.push_back({.in_doses = start.has_value()});
    meals[place].events.push_back(&event);
  }
  std::erase_if(meals,
                [&](const ListedMeal& meal) { return meal.until() < period.from || meal.first().time > period.to; });
  return meals;
}

Result<std::vector<Meal>> meals_around(const store::Reader& reader, store::PondFilter pond, store::Period period) {
  constexpr Millis reach = 25h;
  return reader.meals(pond, {period.from - reach, period.to + reach});
}

}  // namespace pondwatch
