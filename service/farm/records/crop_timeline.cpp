#include "service/farm/records/crop_timeline.hpp"

#include <algorithm>
#include <cmath>

#include "service/farm/records/plausibility.hpp"

namespace pondwatch::feeding {
namespace {

// Over a shorter time, the error of two samples is larger than the growth between them.
constexpr Millis shortest_gain_span = 72h;

void take_out(CropState& state, double animals) {
  for (auto* count : {&state.book_count, &state.count, &state.expected_count}) *count = std::max(0.0, *count - animals);
}

}  // namespace

CropTimeline::CropTimeline(const PondContext& context, const Records& in_force) {
  for (const auto* stored : in_force) add(context, *stored);
}

void CropTimeline::add(const PondContext& context, const StoredRecord& stored) {
  // Stockings are judged only on arrival: typing in an old crop must not put the running one in doubt.
  const bool settled = stored.record.confirmed || body_as<record::Stocking>(stored) != nullptr;
  if (auto question = settled ? std::nullopt : doubt(context, stored.record.body, running(), time_of(stored))) {
    doubted_.push_back({&stored, std::move(*question)});
  } else {
    effective_.push_back(&stored);
    apply(context, stored);
  }
}

CropTimeline::Mark CropTimeline::mark() const {
  return {
      effective_.size(), doubted_.size(), crops_.size(), states_.size(), crops_.empty() ? Crop{} : crops_.back(), dry_};
}

void CropTimeline::go_back(const Mark& mark) {
  effective_.resize(mark.effective);
  doubted_.resize(mark.doubted);
  crops_.resize(mark.crops);
  states_.resize(mark.states);
  if (!crops_.empty()) crops_.back() = mark.last_crop;
  dry_ = mark.dry;
}

const CropState* CropTimeline::running() const {
  return states_.empty() || states_.back().ended ? nullptr : &states_.back();
}

const CropState* CropTimeline::running_at(Time time) const {
  const auto after = std::ranges::upper_bound(states_, time, {}, &CropState::since);
  return after == states_.begin() || std::prev(after)->ended ? nullptr : &*std::prev(after);
}

CropState& CropTimeline::next_state(const PondContext& context, Time time, CropState::Cause cause) {
  auto state = states_.back();
  state.expected_count = expected_count(context, state, time);
  state.cause = cause;
  state.since = time;
  crops_.back().last_state = states_.size();
  return states_.emplace_back(state);
}

void CropTimeline::apply(const PondContext& context, const StoredRecord& stored) {
  using Cause = CropState::Cause;
  const auto time = time_of(stored);
  if (const auto* stocking = body_as<record::Stocking>(stored)) {
    stock(context, stored, *stocking);
  } else if (const auto* dry = body_as<record::Dry>(stored)) {
    dry_ = dry->dry;
  } else if (const auto* harvested = body_as<record::Harvest>(stored)) {
    dry_ = dry_ || harvested->final;
    if (running() != nullptr) harvest(context, next_state(context, time, Cause::harvest), *harvested);
  } else if (running() == nullptr) {
    return;
  } else if (const auto* weighing = body_as<record::Weighing>(stored)) {
    weigh(context, next_state(context, time, Cause::weighing), weighing->mean_weight_g);
  } else if (const auto* mortality = body_as<record::Mortality>(stored)) {
    auto& state = next_state(context, time, Cause::mortality);
    state.dead_count += mortality->count;
    take_out(state, mortality->count);
  } else if (const auto* population = body_as<record::Population>(stored)) {
    auto& state = next_state(context, time, Cause::population);
    state.count = state.expected_count = population->count;
    state.counted_at = time;
  }
}

void CropTimeline::stock(const PondContext& context, const StoredRecord& stored, const record::Stocking& body) {
  const auto time = time_of(stored);
  if (running() != nullptr) crops_.back().until = time;
  crops_.push_back({&stored, states_.size(), states_.size()});
  states_.push_back({.since = time,
                     .crop = crops_.size(),
                     .stocked_at = time,
                     .stocked_count = body.count,
                     .stocked_weight_g = body.mean_weight_g,
                     .blind_plan = starts_blind(context, body.mean_weight_g),
                     .book_count = body.count,
                     .count = body.count,
                     .expected_count = body.count,
                     .weighed_g = body.mean_weight_g,
                     .weighed_at = time});
  dry_ = false;
}

void CropTimeline::weigh(const PondContext& context, CropState& state, double mean_weight_g) const {
  state.ramp = ramp_from(context, state, state.since);
  const auto earlier = std::partition_point(states_.rbegin(), states_.rend(), [&](const CropState& other) {
    return other.crop == state.crop && state.since - other.weighed_at < shortest_gain_span;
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
  take_out(state, body.final ? std::max(state.count, state.book_count) : taken);
  if (!body.final) return;
  state.ended = true;
  state.weighed_g = each_g;
  if (body.mean_weight_g) state.weighed_at = state.since;
  if (const auto span = state.since - state.stocked_at; body.mean_weight_g && span >= shortest_gain_span) {
    state.daily_gain_g = (each_g - state.stocked_weight_g) / to_days(span);
  }
  crops_.back().until = state.since;
}

}  // namespace pondwatch::feeding
