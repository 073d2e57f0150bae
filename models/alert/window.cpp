#include "models/alert/window.hpp"

#include <algorithm>
#include <cassert>
#include <limits>
#include <numbers>

namespace pondwatch::alert {
namespace {
constexpr float unknown_bin = std::numeric_limits<float>::quiet_NaN();

constexpr float steps_per_unit(Quantity quantity) {
  return quantity == Quantity::oxygen ? 8.F : quantity == Quantity::ph ? 12.F : 3.F;
}
}  // namespace

Tick WaterSoFar::age() const {
  const bool holds_a_reading = !past.empty() && now - past.back().tick <= hold_ticks;
  return holds_a_reading ? now - past.back().tick : 0;
}

BandSide BandSide::nearest(const Band& band, double value) {
  const bool under = band.on_low_side(value);
  return {under ? *band.under : *band.over, under};
}

float to_scale(Quantity quantity, bool under, double value) {
  const auto plain = static_cast<float>(value);
  const float transformed = quantity == Quantity::oxygen ? std::sqrt(std::max(plain, 0.F)) : plain;
  return (under ? transformed : -transformed) * steps_per_unit(quantity);
}

double from_scale(Quantity quantity, bool under, float scaled) {
  const double transformed = (under ? scaled : -scaled) / steps_per_unit(quantity);
  return quantity == Quantity::oxygen ? std::pow(std::max(transformed, 0.), 2) : transformed;
}

Window::Window(const WaterSoFar& water, bool under)
    : now_(to_scale(water.quantity, under, water.value)),
      day_angle_(static_cast<float>(2 * std::numbers::pi * to_days(water.time_of_day - water.age() * sample_period))) {
  means_.fill(unknown_bin);
  worsts_.fill(unknown_bin);
  // to_scale(), with its choices made once: a fast probe brings 1,500 points.
  const bool square_root = water.quantity == Quantity::oxygen;
  const float factor = to_scale(water.quantity, under, 1);
  const Tick anchor = water.now - water.age();
  // A bin is 7.5 samples, or 30 quarter samples; a point belongs to the bin whose middle is nearest.
  const auto bin_of = [anchor](Point point) { return ((anchor - point.tick) * 4 + 15) / 30; };
  for (auto point = water.past.rbegin(); point != water.past.rend() && bin_of(*point) < bins;) {
    const int bin = bin_of(*point);
    const Tick oldest = anchor - (30 * bin + 14) / 4;
    float sum = 0;
    float count = 0;
    float least = std::numeric_limits<float>::max();
    for (; point != water.past.rend() && point->tick >= oldest; ++point, ++count) {
      const float scaled = factor * (square_root ? std::sqrt(std::max(point->value, 0.F)) : point->value);
      sum += scaled;
      least = std::min(least, scaled);
    }
    means_[bin] = sum / count;
    worsts_[bin] = least;
  }
  if (std::isnan(means_[0])) means_[0] = worsts_[0] = now_;
  bridge_short_gaps();
}

// Both ends of such a gap lie in the past, so drawing a line across it leaks nothing.
void Window::bridge_short_gaps() {
  for (int known = 0, bin = 1; bin < bins; ++bin) {
    if (std::isnan(means_[bin])) continue;
    for (int gap = known + 1; gap < bin && bin - known <= hour; ++gap) {
      const float share = static_cast<float>(gap - known) / static_cast<float>(bin - known);
      means_[gap] = worsts_[gap] = means_[known] + share * (means_[bin] - means_[known]);
    }
    known = bin;
  }
}

float Window::mean(int newest, int oldest) const {
  float sum = 0;
  float count = 0;
  for (int bin = newest; bin <= oldest; ++bin) {
    if (std::isnan(means_[bin])) continue;
    sum += means_[bin];
    ++count;
  }
  return count > 0 ? sum / count : unknown_bin;
}

int Window::worst_bin(int newest, int oldest) const {
  int found = oldest;
  for (int bin = oldest; bin >= newest; --bin) {
    if (std::isnan(worsts_[found]) || worsts_[bin] < worsts_[found]) found = bin;
  }
  return found;
}

float Window::worst(int newest, int oldest) const { return worsts_[worst_bin(newest, oldest)]; }

float Window::best(int newest, int oldest) const {
  float found = unknown_bin;
  for (int bin = newest; bin <= oldest; ++bin) {
    if (std::isnan(found) || means_[bin] > found) found = means_[bin];
  }
  return found;
}

float Window::known_share(int newest, int oldest) const {
  const auto known =
      std::count_if(means_.begin() + newest, means_.begin() + oldest + 1, [](float v) { return !std::isnan(v); });
  return static_cast<float>(known) / static_cast<float>(oldest - newest + 1);
}

float Window::roughness(int newest, int oldest) const {
  float sum = 0;
  float count = 0;
  for (int bin = newest; bin < oldest; ++bin) {
    const float step = std::abs(means_[bin] - means_[bin + 1]);
    if (std::isnan(step)) continue;
    sum += step;
    ++count;
  }
  return count > 0 ? sum / count : unknown_bin;
}

float Window::unevenness(int newest, int oldest) const {
  float bends = 0;
  float steps = 0;
  for (int bin = newest; bin + 2 <= oldest && !std::isnan(means_[bin + 1] + means_[bin + 2]); ++bin) {
    bends += std::abs(means_[bin] - 2 * means_[bin + 1] + means_[bin + 2]);
    steps += std::abs(means_[bin] - means_[bin + 1]) + std::abs(means_[bin + 1] - means_[bin + 2]);
  }
  return steps > 0 ? bends / steps : unknown_bin;
}

void InputWriter::add(float value) {
  assert(!rest_.empty());
  rest_.front() = std::isfinite(value) ? value : 0;
  rest_ = rest_.subspan(1);
}

void InputWriter::add_squashed(float difference) {
  add(std::clamp(difference / std::sqrt(1 + std::abs(difference)), -5.F, 5.F) * 0.7F);
}

void InputWriter::add_time_of_day(float angle, int harmonics, float factor) {
  for (int harmonic = 1; harmonic <= harmonics; ++harmonic) {
    add(factor * std::sin(static_cast<float>(harmonic) * angle));
    add(factor * std::cos(static_cast<float>(harmonic) * angle));
  }
}

}  // namespace pondwatch::alert
