#pragma once

#include <array>
#include <string_view>

#include "models/alert/window.hpp"
#include "models/common/scaler.hpp"
#include "models/nn/predictor.hpp"

namespace pondwatch::alert {

// A warning says that a quantity will turn severe within this time.
inline constexpr Millis warning_span = 90min;

inline constexpr int level_count = 4;
constexpr int level_index(Level level) { return static_cast<int>(level) - static_cast<int>(Level::none); }
constexpr Level level_at(int index) { return static_cast<Level>(index + static_cast<int>(Level::none)); }

// What the network reads.
enum class Form : std::uint8_t {
  full,       // Two days of history, the time of day and distances to the limits; has a head for the warning.
  published,  // 20 samples 2 minutes apart, min-max scaled.
  uneven,     // As published, but the 20 samples spread over 24 hours.
};
inline constexpr std::array<std::string_view, 3> form_names{"full", "published", "uneven"};

nn::NetworkShape level_shape(Form form, nn::Architecture architecture, int units);

// Where a value lies in its band: 1 at the severe limit, 2 at medium, 3 at light, and on in even steps.
double band_position(const BandSide& side, double value);

// Corrects the logits after training; the transition penalty in particular makes "no change" look too likely.
struct Calibration {
  double level_scale = 1;
  double stay_bias = 0;  // Added to the logit of the level now.
  double warning_scale = 1;
  double warning_bias = 0;
};

struct Chances {
  std::array<double, level_count> levels{};  // Of each being the worst through the horizon; 0 below the level now.
  double severe_soon = 0;                    // Within `warning_span`, or the horizon without a warning head.

  // The level to forecast.
  [[nodiscard]] Level choice() const;
  [[nodiscard]] double at_least(Level level) const;
};

// One quantity's classifier.
struct LevelModel {
  Form form = Form::full;
  Tick horizon = 30;
  nn::Network network;
  MinMaxScaler scaler;  // Of band positions; the full form needs none.
  Calibration calibration;

  static Result<LevelModel> read(const ModelPayload& payload, const std::string& prefix);
  void write(ModelPayload& payload, const std::string& prefix) const;

  [[nodiscard]] bool has_warning_head() const { return form == Form::full; }
  void write_input(const WaterSoFar& water, const BandSide& side, std::span<float> input) const;
  [[nodiscard]] Chances chances(std::span<const float> output, Level now) const;
};

// Runs a model without allocating, in buffers of its own.
class LevelRunner {
 public:
  explicit LevelRunner(LevelModel model);

  [[nodiscard]] const LevelModel& model() const { return model_; }
  // The raw output, which lasts until the next call.
  [[nodiscard]] std::span<const float> logits(const WaterSoFar& water, const BandSide& side);
  [[nodiscard]] Chances run(const WaterSoFar& water, const BandSide& side);

 private:
  LevelModel model_;
  nn::Predictor predictor_;
  std::vector<float> input_;
};

}  // namespace pondwatch::alert
