#pragma once

#include <optional>

#include "proto/types/logged.hpp"

namespace pondwatch {

// How long a probe's value has stood still, exactly or but for its last digit.
class Stillness {
 public:
  Stillness() = default;
  explicit Stillness(const ProbeMemory& memory);

  // `value` is the probe's own, so that calibrating a stuck probe is no sign of life. `gap` is the time since the value
  // before.
  void take(double value, Millis gap);

  // Whether it would leave the value nearly unchanged.
  [[nodiscard]] bool fits(double value) const;
  // Since how long, if that is longer than living water stands still.
  [[nodiscard]] std::optional<Millis> stuck_for(Quantity quantity) const;
  [[nodiscard]] Millis unchanged_for() const { return unchanged_.length; }
  void save(ProbeMemory& memory) const;

 private:
  struct Spell {
    double low = 0;
    double high = 0;
    Millis length{};

    void extend(double value, Millis gap, double widest);
  };

  Spell unchanged_;
  Spell nearly_unchanged_;
  Spell flat_;
  bool fine_ = false;  // It resolves less than 0.1.
};

}  // namespace pondwatch
