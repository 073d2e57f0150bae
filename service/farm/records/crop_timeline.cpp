#include "service/farm/records/crop_timeline.hpp"

#include <algorithm>
#include <cmath>

#include "service/farm/records/plausibility.hpp"

namespace pondwatch::feeding {
namespace {

// Over a shorter time, the error of two samples is larger than the growth between them.
constexpr Millis shortest_gain_span = 72h;

void add_feed_conversion(CropSummary& summary, const CropState& state) {
  const double gained_kg =
      summary.biomass_kg + summary.harvested_kg - state.stocked_count * state.stocked_weight_g / 1000;
  if (gained_kg <= 0 || (!state.ended && !state.daily_gain_g)) return;
  const double ordered_kg = summary.feed_kg + summary.unconfirmed_kg;
  if (ordered_kg <= 0) return;
  summary.feed_conversion_as_ordered = ordered_kg / gained_kg;
  if (const auto feed_kg = known_feed_kg(summary)) summary.feed_conversion = *feed_kg / gained_kg;
}

}  // namespace

CropTimeline::CropTimeline(const PondContext& context, const Records& in_force) {
  for (const auto* stored : in_force) {
    // Stockings are judged only on arrival: typing in an old crop must not put the running one in doubt.
    const bool settled = stored->record.confirmed || body_as<record::Stocking>(*stored) != nullptr;
    if (auto question = settled ? std::nullopt : doubt(context, stored->record.body, running(), time_of(*stored))) {
      doubted_.push_back({stored, std::move(*question)});
    } else {
      effective_.push_back(stored);
      apply(context, *stored);
    }
  }
}

const CropState* CropTimeline::running() const {
  return states_.empty() || states_.back().ended ? nullptr : &states_.back();
}

const CropState* CropTimeline::running_at(Time time) const {
  const auto after = std::ranges::upper_bound(states_, time, {}, &CropState::since);
  return after == states_.begin() || std::prev(after)->ended ? nullptr : &*std::prev(after);
}

CropState& CropTimeline::next_state(Time time) {
  auto state = states_.back();
  state.since = time;
  crops_.back().last_state = states_.size();
  return states_.emplace_back(state);
}

void CropTimeline::apply(const PondContext& context, const StoredRecord& stored) {
  const auto time = time_of(stored);
  if (const auto* stocking = body_as<record::Stocking>(stored)) {
    stock(context, stored, *stocking);
  } else if (const auto* dry = body_as<record::Dry>(stored)) {
    dry_ = dry->dry;
  } else if (const auto* harvested = body_as<record::Harvest>(stored)) {
    dry_ = dry_ || harvested->final;
    if (running() != nullptr) harvest(context, next_state(time), *harvested);
  } else if (running() == nullptr) {
    return;
  } else if (const auto* weighing = body_as<record::Weighing>(stored)) {
    weigh(context, next_state(time), weighing->mean_weight_g);
  } else if (const auto* mortality = body_as<record::Mortality>(stored)) {
    auto& state = next_state(time);
    state.dead_count += mortality->count;
    state.count = std::max(0.0, state.count - mortality->count);
  }
}

void CropTimeline::stock(const PondContext& context, const StoredRecord& stored, const record::Stocking& body) {
  const auto time = time_of(stored);
  if (running() != nullptr) crops_.back().until = time;
  crops_.push_back({&stored, states_.size()});
  states_.push_back({.since = time,
                     .crop = crops_.size(),
                     .stocked_at = time,
                     .stocked_count = body.count,
                     .stocked_weight_g = body.mean_weight_g,
                     .blind_plan = starts_blind(context, body.mean_weight_g),
                     .count = body.count,
                     .weighed_g = body.mean_weight_g,
                     .weighed_at = time});
  dry_ = false;
}

void CropTimeline::weigh(const PondContext& context, CropState& state, double mean_weight_g) const {
  const auto earlier = std::find_if(states_.rbegin(), states_.rend(), [&](const CropState& other) {
    return other.crop != state.crop || state.since - other.weighed_at >= shortest_gain_span;
  });
  if (earlier != states_.rend() && earlier->crop == state.crop) {
    state.daily_gain_g = (mean_weight_g - earlier->weighed_g) / to_days(state.since - earlier->weighed_at);
    state.gain_is_typical = earlier->weighed_g >= mean_weight_g / 3;
  }
  state.weighed_g = mean_weight_g;
  state.weighed_at = state.since;
  const auto& rows = context.pond.species.feed_table.rows;
  if (!rows.empty() && mean_weight_g >= std::max(rows.front().weight_g, context.feeding.blind.under_g)) {
    state.blind_plan = false;
  }
}

void CropTimeline::harvest(const PondContext& context, CropState& state, const record::Harvest& body) {
  const double each_g = body.mean_weight_g.value_or(projected_weight_g(context, state, state.since));
  const double taken = std::round(body.weight_kg * 1000 / each_g);
  state.harvested_kg += body.weight_kg;
  state.harvested_count += taken;
  // A partial harvest picks the large animals, so its mean weight says little about those left.
  state.count = body.final ? 0 : std::max(0.0, state.count - taken);
  if (!body.final) return;
  state.ended = true;
  state.weighed_g = each_g;
  if (body.mean_weight_g) state.weighed_at = state.since;
  if (const auto span = state.since - state.stocked_at; body.mean_weight_g && span >= shortest_gain_span) {
    state.daily_gain_g = (each_g - state.stocked_weight_g) / to_days(span);
  }
  crops_.back().until = state.since;
}

CropSummary CropTimeline::summarise(const PondContext& context, const Crop& crop, const FeedTotals& feed,
                                    Time now) const {
  const auto& state = states_[crop.last_state];
  const auto ended_at = crop.until == Time::max() ? std::nullopt : std::optional(crop.until);
  const auto time = ended_at.value_or(now);
  const double weight_g = state.ended ? state.weighed_g : projected_weight_g(context, state, time);
  CropSummary summary{.id = crop.stocking->record.id,
                      .stocked_at = state.stocked_at,
                      .ended_at = ended_at,
                      .day = crop_day(state, time),
                      .blind = !ended_at && is_blind(context, state, time),
                      .stocked_count = state.stocked_count,
                      .stocked_weight_g = state.stocked_weight_g,
                      .count = state.count,
                      .mean_weight_g = weight_g,
                      .weighed_at = state.weighed_at,
                      .biomass_kg = state.count * weight_g / 1000,
                      .daily_gain_g = state.daily_gain_g,
                      .survival_pct = 100 * (state.count + state.harvested_count) / state.stocked_count,
                      .harvested_kg = state.harvested_kg,
                      .feed_kg = feed.fed_g / 1000,
                      .unconfirmed_kg = feed.unconfirmed_g / 1000,
                      .dead_count = state.dead_count,
                      .harvested = state.ended};
  add_feed_conversion(summary, state);
  return summary;
}

}  // namespace pondwatch::feeding
