#include "service/farm/water/screening.hpp"

#include <algorithm>
#include <cmath>

namespace pondwatch {

bool is_thermometer_fault(const Band& band, double before, Millis span, double temperature) {
  constexpr double near_zero_c = 4;
  if (band.level(temperature) != Level::severe || band.level(before) == Level::severe) return false;
  const double largest_step = (temperature < near_zero_c ? 8 : 18) + std::abs(to_days(span));
  return std::abs(temperature - before) > largest_step;
}

void PercentDoubt::take_refused(double number, std::optional<Believed> believed, bool lifted, Millis steady) {
  const bool could_be_percent = number > 25 && number <= 300;
  const bool rose_on_a_sunny_day = believed && possible(Quantity::oxygen, number) && number <= 3 * believed->value;
  if (!could_be_percent || (rose_on_a_sunny_day && !percentage_)) return;
  // A code for failure comes again and again, and is one glitch.
  if (!percentage_) {
    run_ = 1;
  } else if (percentage_ != number && !lifted) {
    run_ = std::min(run_ + 1, longest_glitch + 1);
  }
  percentage_ = number;
  raised_at_ = steady;
}

// A percentage slides into the range of mg/L. A probe that is put right, or gets over a glitch, jumps there.
void PercentDoubt::take_possible(double number, std::optional<Believed> believed, double saturated, Millis steady) {
  constexpr Millis no_pond_stays_so_low = 24h;
  if (!percentage_) return;
  const double as_mg_l = *percentage_ / 100 * saturated;
  // Only after a glitch does the last believed value say anything. Hours later, a crash to 4% would fit it too.
  const bool as_before = run_ <= longest_glitch && believed && number <= believed->value + 3;
  const bool fits = std::abs(number - as_mg_l) <= 0.3 * as_mg_l || as_before;
  const bool was_one_spike = run_ == 1 && as_before && number >= believed->value - 3 && number < *percentage_ / 2;
  const bool soon_back = believed && believed->age <= 30min && std::abs(number - believed->value) <= 1.5 &&
                         *percentage_ > 25 && number < *percentage_ / 3;
  run_ = std::min(run_ + 1, longest_glitch + 1);
  const bool is_mg_l =
      (number < *percentage_ / 4 && fits) || was_one_spike || soon_back || steady - raised_at_ > no_pond_stays_so_low;
  percentage_ = is_mg_l ? std::nullopt : std::optional(number);
}

// Near zero, the two units agree.
void PercentDoubt::compare_with(double by_hand) {
  if (percentage_ && by_hand >= 1 && std::abs(*percentage_ - by_hand) <= 1) percentage_.reset();
}

}  // namespace pondwatch
