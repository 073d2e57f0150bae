#include "models/alert/evaluation.hpp"

#include <algorithm>

#include "models/alert/baselines.hpp"
#include "models/alert/outlook.hpp"
#include "proto/types/warning.hpp"

namespace pondwatch::alert {
namespace {
struct ForecastAtReading {
  Level level = Level::unknown;
  std::optional<float> risk;
};

struct WarningSpell {
  Tick raised = 0;
  Tick last = 0;
};

struct Replayed {
  int horizon_min = 60;
  PerQuantity<std::vector<ForecastAtReading>> forecasts;  // One per point.
  PerQuantity<Tick> risk_span;
  std::vector<std::pair<Tick, Outlook>> evenings;
};

// The sample that holds 21:00 of the local day, unless that has passed.
std::optional<Tick> evening_ahead(Tick tick, Millis time_of_day) {
  const Millis wait = evening + sample_period - time_of_day;
  return wait >= 0ms && wait < 24h ? std::optional(tick + ticks(wait)) : std::nullopt;
}

// Only samples with a reading are run: between them, the default form's forecast does not change.
Replayed replay_pond(const WaterForecaster& forecaster, const WaterSeries& pond, Tick first) {
  Replayed replayed;
  WaterHistory history;
  for (;;) {
    std::optional<Tick> now;
    for (const auto quantity : forecast_quantities) {
      const auto next = replayed.forecasts[quantity].size();
      if (next == pond.points[quantity].size()) continue;
      now = std::min(now.value_or(pond.points[quantity][next].tick), pond.points[quantity][next].tick);
    }
    if (!now) return replayed;

    ForecastInput input{history, time_of(*now), pond.zone.time_of_day(time_of(*now)), pond.bands, {}};
    for (const auto quantity : forecast_quantities) {
      const auto next = replayed.forecasts[quantity].size();
      if (next == pond.points[quantity].size() || pond.points[quantity][next].tick != *now) continue;
      input.current[quantity] = pond.points[quantity][next].exact();
      history.set(input.time, quantity, *input.current[quantity]);
    }
    const bool can_warn_of_scored_water = *now + ticks(episode_margin) >= first;
    const auto prediction = can_warn_of_scored_water ? forecaster.predict(input) : Prediction{};
    for (const auto quantity : forecast_quantities) {
      if (!input.current[quantity]) continue;
      auto& issued = replayed.forecasts[quantity].emplace_back();
      if (prediction.forecast) issued.level = prediction.forecast->levels[quantity];
      if (const auto& risk = prediction.risks[quantity]) {
        issued.risk = static_cast<float>(risk->probability);
        replayed.risk_span[quantity] = ticks(risk->within_min * 1min);
      }
    }
    if (prediction.forecast) replayed.horizon_min = prediction.forecast->horizon_min;
    const auto tonight = evening_ahead(*now, input.time_of_day);
    // The last outlook before 21:00 is the one that counts.
    if (prediction.outlook && tonight && *tonight - *now <= hold_ticks && *tonight >= first) {
      if (!replayed.evenings.empty() && replayed.evenings.back().first == *tonight) replayed.evenings.pop_back();
      replayed.evenings.emplace_back(*tonight, *prediction.outlook);
    }
  }
}

// What really happened to one quantity of a pond.
class Outcomes {
 public:
  Outcomes(const WaterSeries& pond, Quantity quantity, Tick horizon, Tick first)
      : points_(pond.points[quantity]), band_(pond.bands[quantity]), interval_(usual_interval(points_)), first_(first) {
    const Tick context = std::max(horizon, ticks(1h));
    for (const auto point : points_) {
      const bool scored = point.tick >= std::max(first, points_[0].tick + ticks(24h)) &&
                          covered(points_, point.tick - ticks(1h), point.tick + context, interval_);
      // A horizon shorter than the wait for the next reading is judged by that reading.
      worst_.push_back(scored ? worst_between(point.tick, point.tick + std::max(horizon, interval_)) : Level::unknown);
      if (point.tick >= first && begins_episode(point)) episodes_.push_back(point.tick);
    }
    if (!points_.empty()) weeks_ = pond.part(first, points_.back().tick).days(quantity) / 7;
  }

  [[nodiscard]] LevelScore score_levels(std::span<const ForecastAtReading> forecasts) const {
    LevelScore score;
    for (std::size_t i = 0; i < forecasts.size(); ++i) {
      if (worst_[i] != Level::unknown) score.add(worst_[i], forecasts[i].level);
    }
    return score;
  }

  [[nodiscard]] WarningScore score_warnings(std::span<const WarningSpell> spells) const {
    constexpr Tick margin = ticks(episode_margin);
    WarningScore score{.episodes = static_cast<double>(episodes_.size()), .weeks = weeks_};
    for (const Tick onset : episodes_) {
      const auto late = std::ranges::upper_bound(spells, onset - ticks(least_notice), {}, &WarningSpell::raised);
      if (late == spells.begin()) continue;
      const auto spell = *std::prev(late);
      const bool timely = onset - spell.raised <= margin;
      score.warned += timely ? 1 : 0;
      if (timely || spell.last >= onset - ticks(least_notice)) {
        ++score.forewarned;
        score.lead_min += to_minutes((onset - spell.raised) * sample_period);
      }
    }
    for (const auto spell : spells) {
      if (spell.raised < first_) continue;
      ++score.warnings;
      score.false_warnings += worst_between(spell.raised - margin, spell.raised + margin) == Level::severe ? 0 : 1;
    }
    return score;
  }

  void score_risks(std::span<const ForecastAtReading> forecasts, Tick span, std::span<RiskBin> bins) const {
    for (std::size_t i = 0; i < forecasts.size(); ++i) {
      if (!forecasts[i].risk || worst_[i] == Level::unknown || band_.level(points_[i].exact()) == Level::severe)
        continue;
      const auto index = static_cast<std::size_t>(*forecasts[i].risk * static_cast<float>(bins.size()));
      auto& bin = bins[std::min(index, bins.size() - 1)];
      bin.forecast.add(*forecasts[i].risk);
      bin.happened.add(worst_between(points_[i].tick, points_[i].tick + span) == Level::severe ? 1 : 0);
    }
  }

 private:
  [[nodiscard]] Level worst_between(Tick first, Tick last) const {
    return worst_level(between(points_, first, last), band_);
  }

  [[nodiscard]] bool begins_episode(Point point) const {
    if (band_.level(point.exact()) != Level::severe) return false;
    const Tick calm_from = point.tick - ticks(episode_margin);
    const auto later = between(points_, point.tick + ticks(episode_length), point.tick + ticks(episode_margin));
    return !later.empty() && band_.level(later[0].exact()) == Level::severe &&
           covered(points_, calm_from, point.tick, interval_) &&
           worst_between(calm_from, point.tick - 1) != Level::severe;
  }

  Points points_;
  Band band_;
  Tick interval_;
  Tick first_;
  double weeks_ = 0;
  std::vector<Level> worst_;  // By point; `unknown` where it is not scored.
  std::vector<Tick> episodes_;
};

std::vector<WarningSpell> latched_spells(Quantity quantity, Points points, const Band& band,
                                         std::span<const ForecastAtReading> forecasts, double threshold) {
  std::vector<WarningSpell> spells;
  WarningLatch latch;
  bool standing = false;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Tick next = i + 1 < points.size() ? points[i + 1].tick : points[i].tick + 1;
    const auto measured = measure_for_warning(quantity, band, points[i].exact());
    // Between readings a warning can only end, so those samples matter only while one stands.
    for (Tick tick = points[i].tick; tick < next && (standing || tick == points[i].tick); ++tick) {
      const bool fresh = tick - points[i].tick <= hold_ticks;
      const bool stands = latch.update(fresh ? forecasts[i].risk : std::nullopt, threshold,
                                       fresh ? measured : WarningLatch::Measured{}, tick * sample_period);
      if (stands && !standing) spells.push_back({tick, tick});
      if (stands) spells.back().last = tick;
      standing = stands;
    }
  }
  return spells;
}

template <class Rule>
RuleScore score_rule(std::string name, Points points, const Outcomes& outcomes, Rule rule) {
  std::vector<ForecastAtReading> forecasts;
  std::vector<WarningSpell> spells;
  for (const auto point : points) {
    forecasts.push_back({rule(point)});
    if (forecasts.back().level != Level::severe) continue;
    if (spells.empty() || point.tick - spells.back().last > rule_warning_gap)
      spells.push_back({point.tick, point.tick});
    spells.back().last = point.tick;
  }
  return {std::move(name), outcomes.score_levels(forecasts), outcomes.score_warnings(spells)};
}

std::vector<RuleScore> score_rules(const WaterSeries& pond, Quantity quantity, Tick horizon, const Outcomes& outcomes) {
  const Points points = pond.points[quantity];
  const auto& band = pond.bands[quantity];
  const auto no_change = [&](Point now) { return band.level(now.exact()); };
  const auto trend = [&](Point now) {
    const double change = now.exact() - between(points, now.tick - ticks(1h), now.tick)[0].exact();
    return trend_level(band, now.exact(), change, horizon);
  };
  const auto threshold = [&](Point now) { return threshold_level(quantity, band, now.exact()); };
  return {score_rule("no change", points, outcomes, no_change), score_rule("linear trend", points, outcomes, trend),
          score_rule("threshold", points, outcomes, threshold)};
}

void score_night(Evaluation& evaluation, const WaterSeries& pond, Tick interval, Tick tonight, const Outlook& outlook) {
  constexpr Tick night = ticks(outlook_span);
  const Points points = pond.points[Quantity::oxygen];
  const auto last_night = between(points, tonight - 2 * night, tonight - night);
  if (last_night.empty() || !covered(points, tonight - 2 * night, tonight + night, interval)) return;
  const auto ahead = between(points, tonight, tonight + night);
  if (ahead.empty()) return;
  const Point least = lowest(ahead);
  auto& score = evaluation.night;
  score.add(outlook, least.exact(), lowest(last_night).exact());
  score.time_error_min.add(std::abs(to_minutes(outlook.at - time_of(least.tick))));
  if (const auto& under = pond.bands[Quantity::oxygen].under) {
    const double severe_limit = under->back();
    const auto crossing = std::ranges::find_if(ahead, [&](Point point) { return point.exact() < severe_limit; });
    score.crossing_right.add(outlook.severe_at.has_value() == (crossing != ahead.end()) ? 1 : 0);
    if (outlook.severe_at && crossing != ahead.end()) {
      score.crossing_error_min.add(std::abs(to_minutes(*outlook.severe_at - time_of(crossing->tick))));
    }
  }
  evaluation.nights.push_back({time_of(tonight), outlook, least.exact()});
}
}  // namespace

Evaluation& Evaluation::operator+=(const Evaluation& other) {
  for (const auto quantity : forecast_quantities) {
    auto& sum = quantities[quantity];
    const auto& more = other.quantities[quantity];
    if (more.levels.total() > 0) horizon_min = other.horizon_min;
    sum.levels += more.levels;
    for (std::size_t i = 0; i < sum.warnings.size(); ++i) sum.warnings[i] += more.warnings[i];
    for (std::size_t i = 0; i < sum.risks.size(); ++i) {
      sum.risks[i].forecast += more.risks[i].forecast;
      sum.risks[i].happened += more.risks[i].happened;
    }
    for (std::size_t i = 0; i < more.rules.size(); ++i) {
      if (i == sum.rules.size()) sum.rules.push_back({more.rules[i].name});
      sum.rules[i].levels += more.rules[i].levels;
      sum.rules[i].warnings += more.rules[i].warnings;
    }
  }
  night += other.night;
  nights.insert(nights.end(), other.nights.begin(), other.nights.end());
  return *this;
}

Evaluation evaluate(const WaterForecaster& forecaster, const WaterSeries& pond, Tick first) {
  const auto replayed = replay_pond(forecaster, pond, first);
  Evaluation evaluation{.horizon_min = replayed.horizon_min};
  const Tick horizon = ticks(replayed.horizon_min * 1min);
  for (const auto quantity : forecast_quantities) {
    if (!pond.bands[quantity].watched()) continue;
    const Outcomes outcomes(pond, quantity, horizon, first);
    const auto& forecasts = replayed.forecasts[quantity];
    auto& score = evaluation.quantities[quantity];
    score.levels = outcomes.score_levels(forecasts);
    for (std::size_t i = 0; i < score.warnings.size(); ++i) {
      const double threshold = forecaster.warning_threshold(quantity, static_cast<Sensitivity>(i));
      score.warnings[i] = outcomes.score_warnings(
          latched_spells(quantity, pond.points[quantity], pond.bands[quantity], forecasts, threshold));
    }
    outcomes.score_risks(forecasts, replayed.risk_span[quantity], score.risks);
    score.rules = score_rules(pond, quantity, horizon, outcomes);
  }
  const Tick interval = usual_interval(pond.points[Quantity::oxygen]);
  for (const auto& [tonight, outlook] : replayed.evenings) score_night(evaluation, pond, interval, tonight, outlook);
  return evaluation;
}

Evaluation evaluate(const WaterForecaster& forecaster, std::span<const WaterSeries> ponds, Tick first) {
  Evaluation sum;
  for (const auto& pond : ponds) sum += evaluate(forecaster, pond, first);
  return sum;
}

}  // namespace pondwatch::alert
