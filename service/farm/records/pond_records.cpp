#include "service/farm/records/pond_records.hpp"

#include <algorithm>
#include <set>

#include "service/farm/records/crop_summary.hpp"
#include "service/farm/records/judgement.hpp"
#include "service/farm/records/typed_values.hpp"

namespace pondwatch {
namespace {

using feeding::body_as;
using feeding::time_of;

constexpr Millis trim_every = 6h;
constexpr Millis always_kept = 48h;
constexpr Millis question_lifetime = 14 * 24h;
// What the feed model looks back on.
constexpr std::size_t feedings_kept = 32;
constexpr Millis trays_kept = 30 * 24h;

Time meal_time(const Meal& meal) { return meal.command.time; }

bool is_crop_record(const StoredRecord& stored) {
  return body_as<record::Stocking>(stored) != nullptr || body_as<record::Weighing>(stored) != nullptr ||
         body_as<record::Mortality>(stored) != nullptr || body_as<record::Harvest>(stored) != nullptr ||
         body_as<record::Population>(stored) != nullptr || body_as<record::Dry>(stored) != nullptr;
}

// Records that act for longer than `always_kept`: calibrations, and long holds, cuts and maintenance with what ends
// them.
std::set<const StoredRecord*> lasting_records(const feeding::Records& records, Time recent) {
  std::map<std::pair<std::string, Quantity>, const StoredRecord*> calibrations;
  std::set<const StoredRecord*> lasting;
  bool holding = false;
  bool cutting = false;
  bool maintaining = false;
  for (const auto* stored : records) {
    if (const auto* calibration = body_as<record::Calibration>(*stored)) {
      calibrations[{calibration->sensor, calibration->quantity}] = stored;
    } else if (const auto* hold = body_as<record::Hold>(*stored)) {
      holding = holding || hold->until >= recent;
      if (holding) lasting.insert(stored);
    } else if (const auto* cut = body_as<record::Cut>(*stored)) {
      cutting = cutting || cut->days >= to_days(recent - time_of(*stored));
      if (cutting) lasting.insert(stored);
    } else if (const auto* maintenance = body_as<record::Maintenance>(*stored)) {
      maintaining = maintaining || maintenance->minutes >= to_minutes(recent - time_of(*stored));
      if (maintaining) lasting.insert(stored);
    }
  }
  for (const auto& [probe, stored] : calibrations) lasting.insert(stored);
  return lasting;
}

}  // namespace

PondRecords::PondRecords(const PondContext& context, const StoredHistory& history)
    : context_(context), timeline_(context, {}) {
  replace_all(history);
}

void PondRecords::restore(const StoredHistory& history, Time now) {
  replace_all(history);
  trim(now);
}

void PondRecords::restore(Kept kept) {
  kept_ = std::move(kept);
  work_out();
}

void PondRecords::replace_all(const StoredHistory& history) {
  Kept kept{feeding::RecordVersions(history.records), history.meals, history.whole_from};
  std::ranges::stable_sort(kept.meals, {}, meal_time);
  for (const auto id : entered_before_clock_went_back(history.records)) kept.misdated.emplace(id);
  kept.feeder_has_answered = std::ranges::any_of(kept.meals, [](const Meal& meal) { return meal.result.has_value(); });
  restore(std::move(kept));
}

void PondRecords::reload(const StoredHistory& history) {
  if (history.records.empty()) return;  // An unreadable store gives nothing, and must not wipe out what memory holds.
  const auto known = kept_.meals;
  replace_all(history);
  for (const auto& meal : known) {
    const auto* stored = find_meal(meal.command.id);
    if (stored == nullptr || *stored != meal) put(meal);
  }
  trimmed_at_.reset();
}

void PondRecords::work_out() {
  timeline_ = feeding::CropTimeline(context_, kept_.versions.in_force());
  work_out_feedings();
  work_out_use();
}

void PondRecords::work_out_feedings() {
  feedings_ = feeding::join_feeding_events(context_, timeline_, kept_.meals);
  appetite_ = timeline_.crops().empty() ? feeding::Appetite{} : appetite_of(timeline_.crops().back());
}

void PondRecords::work_out_use() {
  auto emptied = Time::min();  // Both by when they were entered, as a doubtful record's own time may be the mistake.
  std::optional<Time> sign_of_animals;
  const StoredRecord* last_stocking = nullptr;
  in_use_since_.reset();
  for (const auto* stored : timeline_.effective()) {
    const auto* harvest = body_as<record::Harvest>(*stored);
    const auto* dry = body_as<record::Dry>(*stored);
    if ((harvest != nullptr && harvest->final) || (dry != nullptr && dry->dry)) {
      emptied = stored->received;
      // A restocking that someone vouched for after this was entered means that one of the two dates is wrong.
      const bool restocked = last_stocking != nullptr && last_stocking->record.confirmed &&
                             last_stocking->received > emptied && time_of(*stored) - time_of(*last_stocking) < 30 * 24h;
      sign_of_animals = restocked ? std::optional(last_stocking->received) : std::nullopt;
    } else if (dry != nullptr || body_as<record::Stocking>(*stored) != nullptr) {
      in_use_since_ = stored->received;
      if (dry == nullptr) last_stocking = stored;
    } else if (body_as<record::Weighing>(*stored) != nullptr && !sign_of_animals && time_of(*stored) > emptied + 24h) {
      sign_of_animals = stored->received;
    }
  }
  for (const auto* stored : kept_.versions.questioned()) {
    if (body_as<record::Stocking>(*stored) != nullptr && std::max(stored->received, time_of(*stored)) >= emptied)
      sign_of_animals = stored->received;
  }
  const bool running = timeline_.running() != nullptr && !timeline_.dry();
  stocked_ = running || sign_of_animals;
  dry_ = timeline_.dry() && !sign_of_animals;
  if (!running && sign_of_animals) in_use_since_ = sign_of_animals;
}

TakenRecord PondRecords::take(Record record, Time now, const LoadHistory& load) {
  // A final harvest in the minute of a stocking belongs to the crop before.
  const bool reaches_back = record.corrects || (record.time && *record.time <= kept_.dropped_until + 1min);
  if (reaches_back && load) reload(load());
  auto taken = feeding::judge(context_, *this, std::move(record), now);
  for (const auto* earlier : timeline_.effective()) {
    if (earlier->received - sample_period > now) kept_.misdated.insert(earlier->record.id);
  }
  kept_.versions.add(taken.stored);
  ++revision_;
  work_out();
  return taken;
}

void PondRecords::put(const Meal& meal) {
  std::erase_if(kept_.meals, [&](const Meal& other) { return other.command.id == meal.command.id; });
  kept_.meals.reserve(kept_.meals.size() + 1);  // Doubling would leave half of every pond's memory unused.
  kept_.meals.insert(std::ranges::upper_bound(kept_.meals, meal_time(meal), {}, meal_time), meal);
  kept_.feeder_has_answered = kept_.feeder_has_answered || meal.result;
  ++revision_;
  work_out_feedings();
}

void PondRecords::trim_if_due(Now now) {
  if (trimmed_at_ && now.steady - *trimmed_at_ < trim_every) return;
  trim(now.wall);
  trimmed_at_ = now.steady;
}

void PondRecords::trim(Time now) {
  const auto recent = now - always_kept;
  const auto served_from = feedings_.size() <= feedings_kept
                               ? Time::min()
                               : std::min(recent, feedings_[feedings_.size() - feedings_kept].time);
  const std::span<const feeding::FeedingEvent> old(
      feedings_.begin(), std::ranges::lower_bound(feedings_, served_from, {}, &feeding::FeedingEvent::time));
  auto crop_from = Time::min();
  if (!timeline_.crops().empty()) {
    const auto& crop = timeline_.crops().back();
    crop_from = time_of(*crop.stocking);
    kept_.dropped_feed = add_feed(dropped_feed(crop), old, crop);
    kept_.dropped_appetite = dropped_appetite(crop);
    kept_.dropped_appetite.follow(context_, timeline_.states_of(crop), feeding::feedings_of(crop, old));
    kept_.dropped_crop = crop.stocking->record.id;
  }

  auto needed = lasting_records(timeline_.effective(), recent);
  for (auto event = feedings_.begin() + std::ssize(old); event != feedings_.end(); ++event) {
    needed.insert(event->record);
  }
  for (const auto& doubted : timeline_.doubted()) {
    if (now - doubted.record->received < question_lifetime) needed.insert(doubted.record);
  }
  const auto unneeded = [&](const StoredRecord& stored) {
    const auto time = time_of(stored);
    if (stored.verdict == Verdict::questioned) return question_has_lapsed(stored, now);
    if (is_crop_record(stored)) return time < crop_from;
    if (needed.contains(&stored)) return false;
    if (body_as<record::FeedEaten>(stored) != nullptr) return true;
    return time < (body_as<record::Tray>(stored) != nullptr ? std::max(served_from, now - trays_kept) : recent);
  };
  if (!old.empty()) kept_.dropped_until = std::max(kept_.dropped_until, served_from);
  kept_.versions.forget([&](const StoredRecord& stored) {
    if (!unneeded(stored)) return false;
    kept_.dropped_until = std::max(kept_.dropped_until, is_crop_record(stored) ? crop_from : time_of(stored));
    return true;
  });
  std::erase_if(kept_.meals, [&](const Meal& meal) { return meal_time(meal) < served_from; });
  kept_.meals.shrink_to_fit();
  work_out();
}

const Meal* PondRecords::find_meal(std::string_view id) const {
  const auto found =
      std::find_if(kept_.meals.rbegin(), kept_.meals.rend(), [&](const Meal& meal) { return meal.command.id == id; });
  return found == kept_.meals.rend() ? nullptr : &*found;
}

const feeding::CropState* PondRecords::crop_to_feed() const {
  const auto* crop = timeline_.running();
  return crop == nullptr || timeline_.dry() || crop->expected_count < 1 ? nullptr : crop;
}

feeding::FeedTotals PondRecords::dropped_feed(const feeding::CropTimeline::Crop& crop) const {
  return crop.stocking->record.id == kept_.dropped_crop ? kept_.dropped_feed : feeding::FeedTotals{};
}

feeding::Appetite PondRecords::dropped_appetite(const feeding::CropTimeline::Crop& crop) const {
  return crop.stocking->record.id == kept_.dropped_crop ? kept_.dropped_appetite : feeding::Appetite{};
}

feeding::Appetite PondRecords::appetite_of(const feeding::CropTimeline::Crop& crop) const {
  auto appetite = dropped_appetite(crop);
  const auto states = timeline_.states_of(crop);
  appetite.follow(context_, states, feeding::feedings_of(crop, feedings_));
  appetite.follow_records(context_, states, Time::max());
  return appetite;
}

CropSummary PondRecords::summary(const feeding::CropTimeline::Crop& crop, Time now) const {
  const auto feed = add_feed(dropped_feed(crop), feedings_, crop);
  if (&crop == &timeline_.crops().back()) return summarise_crop(context_, timeline_, crop, feed, appetite_, now);
  return summarise_crop(context_, timeline_, crop, feed, appetite_of(crop), now);
}

std::optional<CropSummary> PondRecords::latest_summary(Time now) const {
  if (timeline_.crops().empty()) return std::nullopt;
  return summary(timeline_.crops().back(), now);
}

bool PondRecords::question_has_lapsed(const StoredRecord& stored, Time now) const {
  const bool keeps_the_pond_watched =
      stocked_ && timeline_.running() == nullptr && body_as<record::Stocking>(stored) != nullptr;
  return !keeps_the_pond_watched && now - stored.received >= question_lifetime;
}

std::vector<StoredRecord> PondRecords::questions(Time now) const {
  std::vector<StoredRecord> open;
  for (const auto* stored : kept_.versions.questioned()) open.push_back(*stored);
  for (const auto& doubted : timeline_.doubted()) {
    auto& stored = open.emplace_back(*doubted.record);
    stored.verdict = Verdict::questioned;
    stored.question = doubted.question;
  }
  std::erase_if(open, [&](const StoredRecord& stored) { return question_has_lapsed(stored, now); });
  std::ranges::stable_sort(open, {}, &StoredRecord::received);
  return open;
}

}  // namespace pondwatch
