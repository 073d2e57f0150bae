#include "models/alert/level_model.hpp"

#include <algorithm>
#include <numeric>

#include "proto/base/strings.hpp"

namespace pondwatch::alert {
namespace {
constexpr int level_steps = 20;
// Where each step of the full form begins, in bins before now: single readings at first, then ever longer spans,
// and finer again for what followed this time yesterday.
constexpr std::array<int, level_steps + 1> step_starts{0,  1,  2,  3,  4,  5,  6,  8,  10, 13, 17,
                                                       23, 31, 41, 53, 67, 81, 87, 91, 95, 98};
constexpr std::array<Tick, level_steps> uneven_lags{0,  1,   3,   7,   13,  18,  25,  33,  45,  60,
                                                    80, 105, 135, 180, 240, 330, 450, 600, 690, 720};
constexpr int full_step_inputs = 5;
constexpr int full_extras = 44;

void write_steps(InputWriter& out, const Window& window, float next_limit) {
  for (int step = level_steps - 1; step >= 0; --step) {
    const int newest = step_starts[step];
    const int oldest = step_starts[step + 1] - 1;
    const float mean = window.mean(newest, oldest);
    out.add_squashed(mean - window.now());
    out.add_squashed(window.worst(newest, oldest) - mean);
    out.add_squashed(mean - next_limit);
    out.add_flag(std::isnan(mean));
    out.add(1 - 2 * static_cast<float>(step) / level_steps);  // The maximum over time forgets where it was found.
  }
}

void write_last_hours(InputWriter& out, const Window& window) {
  constexpr int hour = Window::hour;
  for (const int bin : {0, 1, 2, hour}) out.add_squashed(window.mean(bin, bin) - window.now());
  for (const int oldest : {hour - 1, 2 * hour - 1}) out.add_squashed(window.mean(0, oldest) - window.now());
  for (const int oldest : {hour - 1, 3 * hour - 1}) out.add_squashed(window.worst(0, oldest) - window.now());
  for (const int oldest : {hour, 3 * hour, Window::day}) out.add_squashed(2 * window.roughness(0, oldest));
}

// Where the latest slopes lead, and how steady they have been: -1 for an unbroken fall, 0 for noise.
void write_trends(InputWriter& out, const Window& window, float next_limit, float severe_limit) {
  constexpr float ahead = warning_span / 15min;
  for (const int bins : {2, Window::hour}) {
    const float slope = (window.mean(0, 0) - window.mean(bins, bins)) / static_cast<float>(bins);
    out.add_squashed(window.now() + slope * Window::hour - next_limit);
    out.add_squashed(window.now() + slope * ahead - severe_limit);
    out.add(std::pow(slope / (window.roughness(0, bins) + 0.01F), 3.F));
    out.add(std::exp(-4 * window.unevenness(0, bins + 1)));
  }
}

// How the same hours went on an earlier day.
void write_earlier_day(InputWriter& out, const Window& window, int then) {
  const float start = window.mean(then - 1, then + 1);
  out.add_flag(std::isnan(start));
  out.add_squashed(start - window.now());
  for (const int ahead : {Window::hour, 2 * Window::hour}) {
    out.add_squashed(window.mean(then - ahead - 1, then - ahead + 1) - start);
  }
  out.add_squashed(window.worst(then - 3 * Window::hour, then) - window.now());
}

void write_full_input(InputWriter& out, const WaterSoFar& water, const BandSide& side) {
  const Window window(water, side.under);
  const int level = level_index(side.band().level(water.value));
  const auto limit = [&](int index) { return to_scale(water.quantity, side.under, side.limits[index]); };
  const float next_limit = limit(std::min(level, 2));
  write_steps(out, window, next_limit);

  for (int index = 0; index < 3; ++index) {
    out.add_squashed(window.now() - limit(index));
    out.add_flag(level > index);
  }
  out.add_squashed(3 * (window.now() - next_limit));
  out.add_flag(side.under);
  out.add_time_of_day(window.day_angle(), 3, side.under ? 1 : -1);
  out.add(water.quantity == Quantity::oxygen ? std::abs(window.now()) / 8 - 2 : 0);
  write_last_hours(out, window);
  write_trends(out, window, next_limit, limit(2));
  write_earlier_day(out, window, Window::day);
  write_earlier_day(out, window, 2 * Window::day);
}

// A lag without a reading repeats the next newer one.
void write_lagged_input(std::span<float> input, const WaterSoFar& water, const BandSide& side,
                        const LevelModel& model) {
  double value = water.value;
  for (int step = 0; step < level_steps; ++step) {
    const Tick lag = model.form == Form::uneven ? uneven_lags[step] : step;
    if (const auto point = held(water.past, water.now - lag); point && lag > 0) value = point->value;
    input[level_steps - 1 - step] = static_cast<float>(model.scaler.scale(0, band_position(side, value)));
  }
}
}  // namespace

nn::NetworkShape level_shape(Form form, nn::Architecture architecture, int units) {
  nn::NetworkShape shape{.architecture = architecture, .steps = level_steps, .units = units, .outputs = level_count};
  if (form == Form::full) {
    shape.inputs = full_step_inputs;
    shape.extras = full_extras;
    shape.hidden = 2 * units;
    shape.outputs = level_count + 1;
  }
  return shape;
}

double band_position(const BandSide& side, double value) {
  const auto& [light, medium, severe] = side.limits;
  const double sign = side.under ? 1 : -1;
  const double past_medium = sign * (value - medium);
  const double width = std::max(past_medium > 0 ? sign * (light - medium) : sign * (medium - severe), 0.01);
  // Far from every limit, the exact distance would only squeeze the useful range of the scaling.
  return std::clamp(2 + past_medium / width, 0., 6.);
}

// The middle levels are narrow, so they are seldom the likeliest even when the water is heading for them.
Level Chances::choice() const {
  constexpr double middle_weight = 1.3;
  const std::array weighted{levels[0], middle_weight * levels[1], middle_weight * levels[2], levels[3]};
  return level_at(static_cast<int>(std::ranges::max_element(weighted) - weighted.begin()));
}

double Chances::at_least(Level level) const {
  return std::min(1., std::accumulate(levels.begin() + level_index(level), levels.end(), 0.));
}

Result<LevelModel> LevelModel::read(const ModelPayload& payload, const std::string& prefix) {
  const auto form = parse_enum<Form>(form_names, PONDWATCH_TRY(payload.text(prefix + ".form")));
  if (!form) return bad_input("{}.form is not one that this version knows", prefix);
  LevelModel model{*form, PONDWATCH_TRY(payload.integer(prefix + ".horizon", 1, ticks(12h))),
                   PONDWATCH_TRY(nn::Network::read(payload, prefix))};
  const auto& shape = model.network.shape();
  const auto expected = level_shape(*form, shape.architecture, shape.units);
  if (shape.input_size() != expected.input_size() || shape.outputs != expected.outputs) {
    return bad_input("{} has {} inputs and {} outputs, but its form needs {} and {}", prefix, shape.input_size(),
                     shape.outputs, expected.input_size(), expected.outputs);
  }
  const auto fitted = PONDWATCH_TRY(payload.floats(prefix + ".calibration", 4));
  model.calibration = {fitted[0], fitted[1], fitted[2], fitted[3]};
  if (*form != Form::full) {
    const auto range = PONDWATCH_TRY(payload.floats(prefix + ".range", 2));
    model.scaler = {{range[0]}, {range[1]}};
  }
  return model;
}

void LevelModel::write(ModelPayload& payload, const std::string& prefix) const {
  network.write(payload, prefix);
  payload.texts[prefix + ".form"] = form_names.at(static_cast<std::size_t>(form));
  payload.set_number(prefix + ".horizon", horizon);
  payload.arrays[prefix + ".calibration"] = {calibration.level_scale, calibration.stay_bias, calibration.warning_scale,
                                             calibration.warning_bias};
  if (form != Form::full) payload.arrays[prefix + ".range"] = {scaler.low.at(0), scaler.high.at(0)};
}

void LevelModel::write_input(const WaterSoFar& water, const BandSide& side, std::span<float> input) const {
  if (form != Form::full) return write_lagged_input(input, water, side, *this);
  InputWriter out(input);
  write_full_input(out, water, side);
}

Chances LevelModel::chances(std::span<const float> output, Level now) const {
  Chances result;
  const int first = level_index(now);
  const double top = *std::max_element(output.begin() + first, output.begin() + level_count);
  double sum = 0;
  for (int level = first; level < level_count; ++level) {
    const double logit = calibration.level_scale * (output[level] - top) + (level == first ? calibration.stay_bias : 0);
    result.levels[level] = std::exp(logit);
    sum += result.levels[level];
  }
  for (double& chance : result.levels) chance /= sum;

  result.severe_soon = result.levels.back();
  if (has_warning_head() && now != Level::severe) {
    const double head = 1 / (1 + std::exp(-calibration.warning_scale * output[level_count] - calibration.warning_bias));
    result.severe_soon = horizon <= ticks(warning_span) ? std::max(head, result.severe_soon) : head;
  }
  return result;
}

LevelRunner::LevelRunner(LevelModel model)
    : model_(std::move(model)), predictor_(model_.network), input_(model_.network.shape().input_size()) {}

std::span<const float> LevelRunner::logits(const WaterSoFar& water, const BandSide& side) {
  model_.write_input(water, side, input_);
  return predictor_.run(input_);
}

Chances LevelRunner::run(const WaterSoFar& water, const BandSide& side) {
  return model_.chances(logits(water, side), side.band().level(water.value));
}

}  // namespace pondwatch::alert
