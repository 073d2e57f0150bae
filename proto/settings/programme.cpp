#include "proto/settings/programme.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "proto/base/strings.hpp"
#include "proto/settings/farm.hpp"

namespace pondwatch {
namespace {

constexpr std::size_t most_programmes = 2000;

// "06:00", or a window such as "06:00-10:00". One that ends at its own start lasts all day.
std::optional<MealTime> parse_meal_time(std::string_view text) {
  const auto parts = split(text, '-');
  if (parts.empty() || parts.size() > 2) return std::nullopt;
  const auto start = parse_time_of_day(trim(parts.front()));
  const auto end = trim(parts.back()) == "24:00" ? 0ms : parse_time_of_day(trim(parts.back()));
  if (!start || !end) return std::nullopt;
  if (parts.size() == 1) return MealTime{*start};
  return MealTime{*start, *end > *start ? *end - *start : *end + 24h - *start};
}

void read_meal_shares(const Section& section, std::vector<MealTime>& meals) {
  auto percents = section.numbers("meal_shares").value_or(std::vector<double>{});
  const double total = std::accumulate(percents.begin(), percents.end(), 0.0);
  // Thirds are written 33, 33, 33.
  const bool fits = percents.size() == meals.size() && std::abs(total - 100) <= 2 &&
                    std::ranges::all_of(percents, [](double percent) { return percent > 0; });
  if (section.has("meal_shares") && !fits) {
    section.reject("meal_shares", "must give each of `meals` a percentage above 0, adding up to 100");
  }
  for (std::size_t i = 0; i < meals.size(); ++i) {
    meals[i].share = fits ? percents[i] / total : 1 / static_cast<double>(meals.size());
  }
}

MealStage read_meal_stage(const Section& section) {
  MealStage stage;
  auto& meals = stage.meals;
  for (const auto& text : section.texts("meals").value_or(std::vector<std::string>{})) {
    if (const auto meal = parse_meal_time(text)) {
      meals.push_back(*meal);
    } else {
      section.reject("meals",
                     fmt::format(R"("{}" is not a time of day such as "06:00", or a window such as "06:00-10:00")",
                                 printable(text)));
    }
  }
  read_meal_shares(section, meals);
  std::ranges::sort(meals, {}, &MealTime::start);
  for (std::size_t i = 0; i < meals.size(); ++i) {
    const auto next = i + 1 < meals.size() ? meals[i + 1].start : meals.front().start + 24h;
    if (next == meals[i].start) section.reject("meals", "lists one time twice");
    if (next < meals[i].start + meals[i].window) section.reject("meals", "has a window that runs into the next meal");
  }
  if (const auto minutes = section.integer("dose_minutes", 5, 240)) {
    stage.dose_every = *minutes * 1min;
    if (std::ranges::all_of(meals, [](const MealTime& meal) { return meal.window == 0ms; })) {
      section.reject("dose_minutes", R"(needs a window among `meals`, such as "06:00-10:00")");
    }
  }
  return stage;
}

}  // namespace

Programmes read_programmes(const Section& root) {
  Programmes programmes;
  const auto section = root.table("programmes");
  for (const auto& name : section.keys(most_programmes)) {
    auto& programme = programmes[name];
    for (const auto& entry : section.tables(name)) {
      auto stage = read_meal_stage(entry);
      stage.from_day = entry.integer("from_day", 1, 3650).value_or(1);
      if (stage.meals.empty()) entry.reject("meals", "needs at least one meal");
      if (programme.empty() ? stage.from_day != 1 : stage.from_day <= programme.back().from_day) {
        entry.reject("from_day", "must be 1 in a programme's first stage, and rise from each stage to the next");
      }
      programme.push_back(std::move(stage));
    }
    if (programme.empty()) section.reject(name, "needs at least one stage");
  }
  return programmes;
}

Programme read_pond_programme(const Section& pond, const Programmes& named) {
  auto own = read_meal_stage(pond);
  const auto name = pond.text("programme");
  if (!name) return own.meals.empty() ? Programme{} : Programme{std::move(own)};
  if (pond.has("meals")) pond.reject("programme", "takes the place of `meals`, so give only one of them");
  if (const auto found = named.find(*name); found != named.end()) return found->second;
  pond.reject("programme", fmt::format("there is no [[programmes.{}]]", printable(*name)));
  return {};
}

}  // namespace pondwatch
