#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <optional>
#include <random>
#include <utility>
#include <vector>

namespace pondwatch {

// The standard fixes the engine's numbers but not what its distributions or std::shuffle make of them,
// so a seed would otherwise mean something else with each library.
class SeededRandom {
 public:
  explicit SeededRandom(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  // In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  // In [0, count); count must be positive.
  std::size_t below(std::size_t count) { return static_cast<std::size_t>(bits() % count); }
  bool chance(double probability) { return uniform() < probability; }

  // Mean 0, deviation 1. The last bit depends on the platform's log and cos.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }
  // The same distribution by Marsaglia's polar method. Both stay, because a seed's trained model depends on the first
  // and its simulated pond on this one.
  double polar_normal() {
    if (second_of_pair_) return *std::exchange(second_of_pair_, std::nullopt);
    for (;;) {
      const double x = uniform(-1, 1);
      const double y = uniform(-1, 1);
      const double radius_squared = x * x + y * y;
      if (radius_squared > 1 || radius_squared == 0) continue;
      const double scale = std::sqrt(-2 * std::log(radius_squared) / radius_squared);
      second_of_pair_ = x * scale;
      return y * scale;
    }
  }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::mt19937_64 engine_;
  std::optional<double> second_of_pair_;
};

}  // namespace pondwatch
