#pragma once

#include <span>
#include <string>
#include <vector>

#include "proto/types/feed.hpp"

namespace pondwatch {

// One pond's meals, oldest first, with or without evidence.
struct PondIntake {
  std::string pond;
  std::vector<Intake> meals;
  Zone zone;  // Decides where its days begin.
};

// A night's last meal belongs to the day before.
inline constexpr Millis feeding_day_start = 4h;

std::chrono::local_days feeding_date(Time time, const Zone& zone);

// Whether the log usually has several rows a day.
bool logs_each_meal(const PondIntake& pond);
// The pond's meals split into feeding days.
std::vector<std::span<const Intake>> feeding_days(const PondIntake& pond);
// A row a feeding day, with the stock and water of its first meal. A day with a meal of unknown intake has none.
PondIntake daily_totals(const PondIntake& pond);

}  // namespace pondwatch
