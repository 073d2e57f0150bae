#include "service/farm/water/stillness.hpp"

#include <algorithm>
#include <cmath>

namespace pondwatch {
namespace {

constexpr double nearly_unchanged_range = 0.02;

struct LongestSpells {
  Millis unchanged = Millis::max();
  Millis nearly_unchanged = Millis::max();
  Millis flat = Millis::max();
};

// These lie beyond the longest runs of healthy probes in real ponds. Oxygen stays unchanged for under an hour (4 hours
// when it is near zero) and within 0.1 for under 2; temperature and pH for 10 hours, and a coarse pH probe for days.
LongestSpells longest_spells(Quantity quantity, double value, bool fine) {
  if (quantity == Quantity::temperature) return {16h, 96h};
  if (quantity == Quantity::ph) return {fine ? 20h : 96h, 96h};
  if (quantity != Quantity::oxygen) return {};
  if (value < 0.5) return {6h, 24h};
  return {fine ? 2h : 3h, 5h, 24h};
}

}  // namespace

Stillness::Stillness(const ProbeMemory& memory) : fine_(memory.fine) {
  const double value = memory.raw.value_or(memory.value.value_or(0));
  unchanged_ = {value, value, memory.unchanged_for};
  nearly_unchanged_ = {value, value, memory.nearly_unchanged_for};
  flat_ = {value, value, memory.flat_for};
}

void Stillness::Spell::extend(double value, Millis gap, double widest) {
  constexpr double rounding = 1e-4;  // Values are stored to this.
  *this = {std::min(low, value), std::max(high, value), length + gap};
  if (high - low > widest + rounding / 2) *this = {value, value};
}

void Stillness::take(double value, Millis gap) {
  fine_ = fine_ || std::abs(value * 10 - std::round(value * 10)) > 1e-3;
  unchanged_.extend(value, gap, 0);
  nearly_unchanged_.extend(value, gap, nearly_unchanged_range);
  flat_.extend(value, gap, fine_ ? 0.05 : 0.1);
}

bool Stillness::fits(double value) const {
  auto spell = nearly_unchanged_;
  spell.extend(value, 1ms, nearly_unchanged_range);
  return spell.length > 0ms;
}

std::optional<Millis> Stillness::stuck_for(Quantity quantity) const {
  const auto longest = longest_spells(quantity, unchanged_.low, fine_);
  if (flat_.length >= longest.flat) return flat_.length;
  if (nearly_unchanged_.length >= longest.nearly_unchanged) return nearly_unchanged_.length;
  if (unchanged_.length >= longest.unchanged) return unchanged_.length;
  return std::nullopt;
}

void Stillness::save(ProbeMemory& memory) const {
  if (memory.value) memory.raw = unchanged_.low;
  memory.unchanged_for = unchanged_.length;
  memory.nearly_unchanged_for = nearly_unchanged_.length;
  memory.flat_for = flat_.length;
  memory.fine = fine_;
}

}  // namespace pondwatch
