#pragma once

#include <array>

#include "models/alert/window.hpp"
#include "models/nn/predictor.hpp"
#include "proto/types/forecast.hpp"

// The 12-hour outlook is a small plain network. It corrects a first guess, the lowest oxygen of the same hours on the
// last two days, and knows nothing of bands.
namespace pondwatch::alert {

inline constexpr Millis outlook_span = 12h;

// The outputs: these quantiles of the minimum, then when oxygen first falls these shares of the way to it. Any
// limit's crossing is read off the second set.
inline constexpr std::array outlook_quantiles{0.1F, 0.5F, 0.9F};
inline constexpr std::array fall_shares{0.25F, 0.5F, 0.75F, 1.F};
using OutlookValues = std::array<float, outlook_quantiles.size() + fall_shares.size()>;

nn::NetworkShape outlook_shape();

// Returns the first guess, scaled.
float write_outlook_input(const WaterSoFar& water, std::span<float> input);

// What the outputs should have been, given the readings of the next 12 hours.
OutlookValues outlook_targets(const WaterSoFar& water, float first_guess, Points next);

// Runs the network without allocating, in buffers of its own.
class OutlookRunner {
 public:
  explicit OutlookRunner(const nn::Network& network);

  [[nodiscard]] Outlook run(const WaterSoFar& water, std::optional<double> severe_limit);

 private:
  nn::Predictor predictor_;
  std::vector<float> input_;
};

}  // namespace pondwatch::alert
