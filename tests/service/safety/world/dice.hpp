#pragma once

#include <cmath>
#include <initializer_list>
#include <random>

#include "tests/service/safety/checker/observations.hpp"

namespace safety {

inline constexpr Span step = 30s;

// The standard distributions differ between libraries, and a seed has to mean the same farm everywhere. For the same
// reason, never roll twice in the arguments of one call or operator.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : bits_(seed) {}

  double between(double least, double most) {
    return least + (most - least) * static_cast<double>(bits_() >> 11) * 0x1p-53;
  }
  bool chance(double share) { return between(0, 1) < share; }
  std::size_t below(std::size_t count) { return static_cast<std::size_t>(bits_() % count); }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  // In whole steps. Short spans are as likely as long ones, by ratio.
  Span span(Span least, Span most) {
    return static_cast<int>(least / step * std::pow(1.0 * most / least, between(0, 1))) * step;
  }
  // Until the next of events that come at random, this far apart on average.
  Span wait(Span mean) { return (1 + static_cast<int>(mean / step * -std::log(1 - between(0, 1)))) * step; }

 private:
  std::mt19937_64 bits_;
};

}  // namespace safety
