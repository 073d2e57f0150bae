#include "service/farm/records/crop_summary.hpp"

#include <algorithm>
#include <cmath>

namespace pondwatch::feeding {
namespace {

// Each one builds on those before it.
std::vector<CountEstimate> count_estimates(const PondContext& context, std::span<const CropState> states,
                                           const Appetite& appetite, Time time) {
  const auto& state = states.back();
  auto booked_at = state.stocked_at;
  for (const auto& earlier : states) {
    using enum CropState::Cause;
    if (earlier.cause == mortality || earlier.cause == harvest) booked_at = earlier.since;
  }
  std::vector<CountEstimate> estimates{{count_source::book, booked_at, state.book_count}};
  if (state.counted_at) estimates.push_back({count_source::population, *state.counted_at, state.count});
  const double expected = expected_count(context, state, time);
  if (expected < std::round(state.count)) {
    estimates.push_back({count_source::curve, state.stocked_at + (crop_day(state, time) - 1) * 24h, expected});
  }
  if (const auto implied = appetite.trend().implied_share()) {
    estimates.push_back({count_source::appetite, implied->time, std::round(expected * implied->share)});
  }
  return estimates;
}

void add_counts(CropSummary& summary, const PondContext& context, std::span<const CropState> states,
                const Appetite& appetite, Time time) {
  const auto& state = states.back();
  summary.book_count = state.book_count;
  summary.estimates = count_estimates(context, state.ended ? states.first(states.size() - 1) : states, appetite, time);
  if (state.ended) {
    summary.counted_at = time;
    const double found = state.harvested_count - states[states.size() - 2].harvested_count;
    for (auto& estimate : summary.estimates) {
      if (found > 0) estimate.error_pct = 100 * (estimate.count / found - 1);
    }
    return;
  }
  for (const auto& estimate : summary.estimates) {
    // Healthy appetite wanders too much to count by.
    if (estimate.source == count_source::appetite && !appetite.trend().implies_losses()) continue;
    summary.count = estimate.count;
    summary.count_source = estimate.source;
    summary.counted_at = estimate.time;
  }
  if (const auto share = appetite.share_at(time)) {
    summary.appetite_pct = 100 * std::min(*share, context.feeding.most_of_table);
  }
}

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

CropSummary summarise_crop(const PondContext& context, const CropTimeline& timeline, const CropTimeline::Crop& crop,
                           const FeedTotals& feed, const Appetite& appetite, Time now) {
  const auto states = timeline.states_of(crop);
  const auto& state = states.back();
  const auto ended_at = crop.until == Time::max() ? std::nullopt : std::optional(crop.until);
  const auto time = ended_at.value_or(now);
  CropSummary summary{.id = crop.stocking->record.id,
                      .stocked_at = state.stocked_at,
                      .ended_at = ended_at,
                      .day = crop_day(state, time),
                      .blind = !ended_at && is_blind(context, state, time),
                      .stocked_count = state.stocked_count,
                      .stocked_weight_g = state.stocked_weight_g,
                      .mean_weight_g = state.ended ? state.weighed_g : projected_weight_g(context, state, time),
                      .weighed_at = state.weighed_at,
                      .daily_gain_g = state.daily_gain_g,
                      .harvested_kg = state.harvested_kg,
                      .feed_kg = feed.fed_g / 1000,
                      .unconfirmed_kg = feed.unconfirmed_g / 1000,
                      .dead_count = state.dead_count,
                      .harvested = state.ended};
  add_counts(summary, context, states, appetite, time);
  summary.biomass_kg = summary.count * summary.mean_weight_g / 1000;
  summary.survival_pct = 100 * (summary.count + state.harvested_count) / state.stocked_count;
  add_feed_conversion(summary, state);
  return summary;
}

}  // namespace pondwatch::feeding
