#pragma once

#include <optional>

#include "proto/base/time.hpp"
#include "proto/types/bands.hpp"

// Values that pond water can have, but that this probe cannot be believed about.
namespace pondwatch {

// A thermometer with a broken line jumps to somewhere near zero, and water does not. `before` was measured `span` ago.
bool is_thermometer_fault(const Band& band, double before, Millis span, double temperature);

// An oxygen probe that sends % saturation with no unit. Its high values give it away, and its low ones are then an
// emergency that looks like plenty.
class PercentDoubt {
 public:
  PercentDoubt() = default;
  PercentDoubt(std::optional<double> percentage, Millis steady)
      : percentage_(percentage), raised_at_(steady), run_(percentage ? longest_glitch + 1 : 0) {}

  // The probe's last value that was taken as mg/L.
  struct Believed {
    double value = 0;
    Millis age{};
  };

  // A number that was refused as mg/L. `lifted` during maintenance, when people check a probe in air.
  void take_refused(double number, std::optional<Believed> believed, bool lifted, Millis steady);
  // A number that could be mg/L. `saturated` is what 100% is in this water.
  void take_possible(double number, std::optional<Believed> believed, double saturated, Millis steady);
  // A person has measured the same water.
  void compare_with(double by_hand);

  // The probe's last number, while the doubt stands.
  [[nodiscard]] std::optional<double> percentage() const { return percentage_; }
  // Too many in a row for a glitch.
  [[nodiscard]] bool lasting() const { return percentage_ && run_ > longest_glitch; }

 private:
  static constexpr int longest_glitch = 2;

  std::optional<double> percentage_;
  Millis raised_at_{};
  int run_ = 0;  // Numbers since the doubt began.
};

}  // namespace pondwatch
