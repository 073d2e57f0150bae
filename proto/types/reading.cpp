#include "proto/types/reading.hpp"

#include <cmath>

namespace pondwatch {

void screen(Reading& reading) {
  // A device that resets may leave another quantity's old value in place, but no pond is at 0 °C with no oxygen.
  const bool reset = all_zero(reading.values) ||
                     (reading.values[Quantity::temperature] == 0.0 && reading.values[Quantity::oxygen] == 0.0);
  for (const auto quantity : all_quantities) {
    auto& value = reading.values[quantity];
    const bool zeroed = reset && value == 0.0;
    if (!value || (!zeroed && possible(quantity, *value))) continue;
    reading.faults.push_back({quantity, zeroed ? "reset to 0" : fmt::format("impossible value {:g}", *value),
                              std::isfinite(*value) ? value : std::nullopt});
    value.reset();
  }
}

}  // namespace pondwatch
