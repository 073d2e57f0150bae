#include "service/farm/records/judgement.hpp"

#include <algorithm>

#include "proto/base/strings.hpp"
#include "service/farm/feeding/wording.hpp"
#include "service/farm/records/plausibility.hpp"

namespace pondwatch::feeding {
namespace {

// A phone's clock may be this far ahead of the box's without anyone having made a mistake.
constexpr Millis clock_tolerance = 10min;
constexpr Time earliest_believable = std::chrono::sys_days{std::chrono::year{2000} / 1 / 1};

template <class... Bodies>
bool is_one_of(const record::Body& body) {
  return (std::holds_alternative<Bodies>(body) || ...);
}

bool needs_crop(const record::Body& body) {
  return is_one_of<record::Weighing, record::Mortality, record::Harvest, record::FeedEaten, record::Tray>(body);
}

bool changes_the_crop(const record::Body& body) {
  return needs_crop(body) || is_one_of<record::Stocking, record::Dry>(body);
}

std::optional<std::string> refusal(const PondContext& context, const Record& record,
                                   const std::optional<RecordVersions::Entry>& corrected) {
  const bool retracts = is_one_of<record::Retract>(record.body);
  if (retracts && !record.corrects) return say(context, "refused.retract");
  if (record.corrects && !corrected) return say(context, "refused.unknown", {{"id", printable(*record.corrects)}});
  if (corrected && !retracts && corrected->type != record.type()) {
    return say(context, "refused.type", {{"id", printable(*record.corrects)}, {"type", corrected->type}});
  }
  return impossibility(context, record.body);
}

// Nothing is dated in the future by mistake, so that the newest record always describes the pond as it is.
std::optional<std::string> settle_time(const PondContext& context, Record& record, Time now) {
  const auto given = record.time.value_or(now);
  const bool box_knows_the_time = now >= earliest_believable;
  const bool odd = given < earliest_believable || (box_knows_the_time && given > now + clock_tolerance);
  record.time = odd || (box_knows_the_time && given > now) ? now : given;
  if (!odd || !(changes_the_crop(record.body) || is_one_of<record::Maintenance, record::Calibration>(record.body)))
    return std::nullopt;
  return say(context, "doubt.time",
             {{"time", context.farm.zone.format(given)}, {"now", context.farm.zone.format(now)}});
}

// After the clock has gone back, a record that is meant for now still has to follow the one that it replaces.
// Otherwise a stocking would come before the last harvest, and leave the pond dry.
Time after_what_it_replaces(const RecordVersions& versions, const record::Body& body, Time time) {
  for (const auto* stored : versions.in_force()) {
    const auto& earlier = stored->record.body;
    const bool replaced = is_one_of<record::Stocking>(body)
                              ? is_one_of<record::Harvest, record::Dry>(earlier)
                              : is_one_of<record::Calibration>(body) && is_one_of<record::Calibration>(earlier);
    if (replaced) time = std::max(time, time_of(*stored));
  }
  return time;
}

}  // namespace

TakenRecord judge(const PondContext& context, const RecordVersions& versions, Record record, Time now) {
  const auto corrected = record.corrects ? versions.find(*record.corrects) : std::nullopt;
  if (corrected && !record.time && !is_one_of<record::Retract>(record.body)) record.time = corrected->time;
  const bool meant_for_now = !record.time || std::chrono::abs(*record.time - now) < 1min;
  auto question = settle_time(context, record, now);
  if (meant_for_now && !corrected) record.time = after_what_it_replaces(versions, record.body, *record.time);
  StoredRecord stored{context.pond.id, std::move(record), now};

  if (auto why = refusal(context, stored.record, corrected)) {
    stored.verdict = Verdict::refused;
    return {std::move(stored), std::move(*why)};
  }
  if (stored.record.confirmed) return {std::move(stored)};
  if (!question) {
    const CropTimeline before(context, versions.in_force_before(stored));
    question = doubt(context, stored.record.body, before.running(), time_of(stored));
    if (!question) question = doubt_emptied(context, stored.record.body, before.running(), time_of(stored));
  }
  if (!question) return {std::move(stored)};
  stored.verdict = Verdict::questioned;
  stored.question = *question;
  return {std::move(stored), say(context, "receipt.questioned", {{"question", *question}})};
}

std::string describe_effect(const PondContext& context, const PondRecords& records, const StoredRecord& stored) {
  const auto& body = stored.record.body;
  const auto& timeline = records.timeline();
  if (!changes_the_crop(body) && !is_one_of<record::Retract>(body)) return {};
  const bool in_a_crop = std::ranges::any_of(timeline.crops(), [&](const CropTimeline::Crop& crop) {
    return time_of(stored) >= time_of(*crop.stocking) && time_of(stored) <= crop.until;
  });
  const auto* harvest = body_as<record::Harvest>(stored);
  const bool drains = harvest != nullptr && harvest->final && timeline.dry();
  if (needs_crop(body) && !in_a_crop && !drains) return say(context, "receipt.no_crop");
  if (records.dry()) return say(context, "receipt.dry");
  if (timeline.running() == nullptr || is_one_of<record::FeedEaten, record::Tray>(body)) return {};
  const auto crop = records.summary(timeline.crops().back(), stored.received);
  return say(context, context.pond.meals.empty() ? "receipt.stock_unfed" : "receipt.stock",
             {{"count", figure(crop.count)},
              {"weight", figure(crop.mean_weight_g)},
              {"biomass", mass(crop.biomass_kg * 1000)}});
}

}  // namespace pondwatch::feeding
