#pragma once

#include <limits>
#include <span>
#include <string>
#include <vector>

#include "models/alert/scores.hpp"
#include "models/alert/series.hpp"
#include "proto/types/forecast.hpp"

namespace pondwatch::alert {

inline constexpr Millis least_notice = 28min;  // Half an hour, less one sample.
inline constexpr Millis episode_margin = 3h;
inline constexpr Millis episode_length = 14min;  // Two readings a quarter of an hour apart.
inline constexpr Millis evening = 21h;

struct RuleScore {
  std::string name;
  LevelScore levels;
  WarningScore warnings;
};

// Forecasts whose risk fell in one tenth of the range, and how often severe water followed.
struct RiskBin {
  MeanOf forecast;
  MeanOf happened;
};

struct QuantityScore {
  LevelScore levels;
  std::array<WarningScore, sensitivity_names.size()> warnings;
  std::array<RiskBin, 10> risks;
  std::vector<RuleScore> rules;  // No change, the linear trend and the threshold. Empty if the band is not watched.

  [[nodiscard]] const RuleScore& no_change() const { return rules.front(); }
  [[nodiscard]] const RuleScore& threshold() const { return rules.back(); }
  [[nodiscard]] const WarningScore& normal() const { return warnings[static_cast<std::size_t>(Sensitivity::normal)]; }
};

struct NightOutcome {
  Time evening;
  Outlook outlook;
  double lowest = 0;
};

struct Evaluation {
  int horizon_min = 60;
  PerQuantity<QuantityScore> quantities;
  NightScore night;
  std::vector<NightOutcome> nights;

  Evaluation& operator+=(const Evaluation& other);
};

// Runs the forecaster over a pond's past as the daemon would, and scores it beside the simple rules. Levels are
// scored from the second day. With `first`, earlier readings serve only as history.
Evaluation evaluate(const WaterForecaster& forecaster, const WaterSeries& pond,
                    Tick first = std::numeric_limits<Tick>::min());
Evaluation evaluate(const WaterForecaster& forecaster, std::span<const WaterSeries> ponds,
                    Tick first = std::numeric_limits<Tick>::min());

}  // namespace pondwatch::alert
