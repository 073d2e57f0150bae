#pragma once

#include <array>

#include "models/alert/series.hpp"

namespace pondwatch::alert {

// All that a forecast of one quantity may know.
struct WaterSoFar {
  Quantity quantity = Quantity::oxygen;
  Points past;  // Nothing after `now`. May be empty.
  Tick now = 0;
  double value = 0;
  Millis time_of_day{};

  // Samples since the reading that `value` holds.
  [[nodiscard]] Tick age() const;
};

// One side of a band.
struct BandSide {
  Limits limits{};
  bool under = true;

  // The side that `value` is past or closest to. The band must be watched.
  static BandSide nearest(const Band& band, double value);
  [[nodiscard]] Band band() const { return under ? Band{limits, {}} : Band{{}, limits}; }
};

// Puts a value on the scale that the networks see: lower is worse, and 1 is about an hour's change. Oxygen goes
// through a square root, because it moves more where there is more of it.
float to_scale(Quantity quantity, bool under, double value);
double from_scale(Quantity quantity, bool under, float scaled);

// The scaled past in quarter-hour bins, counted back from the newest reading. Binning makes every reporting rate
// look alike, and counting from the reading keeps a forecast still until the next one. NaN stands for "unknown".
class Window {
 public:
  static constexpr int hour = 4;
  static constexpr int day = 24 * hour;
  static constexpr int bins = 2 * day + hour;
  static constexpr Tick span = ticks(bins * 15min) + hold_ticks;

  Window(const WaterSoFar& water, bool under);

  [[nodiscard]] float now() const { return now_; }
  // Each covers the bins from `newest` back through `oldest`.
  [[nodiscard]] float mean(int newest, int oldest) const;
  [[nodiscard]] float worst(int newest, int oldest) const;
  [[nodiscard]] float best(int newest, int oldest) const;
  [[nodiscard]] int worst_bin(int newest, int oldest) const;
  [[nodiscard]] float known_share(int newest, int oldest) const;
  // The mean step between neighbouring bins.
  [[nodiscard]] float roughness(int newest, int oldest) const;
  // The mean change from one such step to the next, against their size: 0 on a straight line.
  [[nodiscard]] float unevenness(int newest, int oldest) const;
  // The local time of the newest reading, in radians.
  [[nodiscard]] float day_angle() const { return day_angle_; }

 private:
  void bridge_short_gaps();

  float now_;
  float day_angle_;
  std::array<float, bins> means_{};
  std::array<float, bins> worsts_{};
};

// Fills a network's input from the front.
class InputWriter {
 public:
  explicit InputWriter(std::span<float> input) : rest_(input) {}

  // What is unknown becomes 0.
  void add(float value);
  // Keeps small differences sharp and large ones bounded.
  void add_squashed(float difference);
  void add_flag(bool flag) { add(flag ? 1.F : 0.F); }
  void add_time_of_day(float angle, int harmonics, float factor);

 private:
  std::span<float> rest_;
};

}  // namespace pondwatch::alert
