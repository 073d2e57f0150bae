#include "proto/system/clock.hpp"

namespace pondwatch {

Clock::Clock(Time start, double speed) : start_(start), speed_(speed) {}

Now Clock::now() const {
  const auto steady = std::chrono::floor<Millis>((std::chrono::steady_clock::now() - origin_) * speed_);
  return {start_ ? *start_ + steady : std::chrono::floor<Millis>(std::chrono::system_clock::now()), steady};
}

std::chrono::microseconds Clock::real(Millis span) const {
  return std::chrono::ceil<std::chrono::microseconds>(span / speed_);
}

}  // namespace pondwatch
