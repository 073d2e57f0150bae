#pragma once

#include <functional>
#include <vector>

#include "models/alert/level_model.hpp"
#include "models/alert/outlook.hpp"
#include "proto/base/random.hpp"

// Training examples are drawn at random and kept as small descriptions; their inputs are built batch by batch.
namespace pondwatch::alert {

// Whether the examples that look at the span from `first` through `last` belong to a set.
using SpanFilter = std::function<bool(std::size_t pond, Tick first, Tick last)>;

// A time in a pond, and how its history is worsened so that the networks learn to do with less.
struct Draw {
  std::uint32_t pond = 0;
  std::uint32_t point = 0;
  std::int16_t age = 0;
  std::int16_t history = Window::span;  // As on a new farm.
  std::int16_t clock_error = 0;         // Other longitudes and seasons move the sun against the clock.
  bool thinned = false;                 // To a reading every half hour.
  float gain = 1;                       // On every value: richer or poorer water.
};

struct LevelExample {
  Draw draw;
  BandSide side;
  Level now = Level::none;
  Level worst = Level::none;
  bool severe_soon = false;
};

struct OutlookExample {
  Draw draw;
  OutlookValues targets{};
  float weight = 1;
};

// Draws one quantity's examples from ponds that must outlive it.
class ExampleSource {
 public:
  // An example needs readings through `ahead`.
  ExampleSource(std::span<const WaterSeries> ponds, Quantity quantity, Tick ahead, const SpanFilter& filter);

  // Makes `share` of the examples come from made-up ponds with quiet probes, in which the quantity runs away steadily
  // at any hour, as after a failed pump or a spill. Real logs hold almost none of that, and a network trained on them
  // alone takes such a fall for noise.
  void add_synthetic_crashes(double share, SeededRandom& random);

  // How many of the real ponds' readings an example can start from.
  [[nodiscard]] std::size_t usable_readings() const;

  // Most get other limits than their pond's, which is how a network learns to follow any bands.
  [[nodiscard]] std::vector<LevelExample> level_examples(std::size_t count, Tick horizon, SeededRandom& random) const;
  [[nodiscard]] std::vector<OutlookExample> outlook_examples(std::size_t count, SeededRandom& random) const;

  // Lasts until the next call.
  [[nodiscard]] WaterSoFar water_at(const Draw& draw) const;

 private:
  [[nodiscard]] Draw draw(SeededRandom& random) const;
  [[nodiscard]] Points points(const Draw& draw) const { return pond(draw).points[quantity_]; }
  [[nodiscard]] const WaterSeries& pond(const Draw& draw) const {
    return draw.pond < ponds_.size() ? ponds_[draw.pond] : synthetic_ponds_[draw.pond - ponds_.size()];
  }

  std::span<const WaterSeries> ponds_;
  std::vector<WaterSeries> synthetic_ponds_;  // Numbered after the ponds.
  Quantity quantity_;
  Tick ahead_;
  std::vector<std::vector<std::uint32_t>> usable_;  // Points, by pond.
  std::vector<double> weight_sums_;                 // Running, by pond.
  mutable std::vector<Point> altered_;
};

}  // namespace pondwatch::alert
