#include "service/farm/records/pond_records.hpp"

#include <algorithm>
#include <set>

namespace pondwatch::feeding {
namespace {

constexpr Millis always_kept = 48h;
constexpr Millis question_lifetime = 14 * 24h;
// What the feed model looks back on.
constexpr std::size_t servings_kept = 32;
constexpr Millis trays_kept = 30 * 24h;

Time meal_time(const Meal& meal) { return meal.command.time; }

bool is_crop_record(const StoredRecord& stored) {
  return body_as<record::Stocking>(stored) != nullptr || body_as<record::Weighing>(stored) != nullptr ||
         body_as<record::Mortality>(stored) != nullptr || body_as<record::Harvest>(stored) != nullptr ||
         body_as<record::Dry>(stored) != nullptr;
}

// Records that act for longer than `always_kept`: calibrations, and long holds and maintenance with what ends them.
std::set<const StoredRecord*> lasting_records(const Records& records, Time recent) {
  std::map<std::pair<std::string, Quantity>, const StoredRecord*> calibrations;
  std::set<const StoredRecord*> lasting;
  bool holding = false;
  bool maintaining = false;
  for (const auto* stored : records) {
    if (const auto* calibration = body_as<record::Calibration>(*stored)) {
      calibrations[{calibration->sensor, calibration->quantity}] = stored;
    } else if (const auto* hold = body_as<record::Hold>(*stored)) {
      holding = holding || hold->until >= recent;
      if (holding) lasting.insert(stored);
    } else if (const auto* maintenance = body_as<record::Maintenance>(*stored)) {
      maintaining = maintaining || maintenance->minutes >= to_minutes(recent - time_of(*stored));
      if (maintaining) lasting.insert(stored);
    }
  }
  for (const auto& [probe, stored] : calibrations) lasting.insert(stored);
  return lasting;
}

}  // namespace

Accounts::Accounts(const PondContext& context, const StoredHistory& history)
    : context_(context), book_(history.records), meals_(history.meals), ledger_(context, {}) {
  std::ranges::stable_sort(meals_, {}, meal_time);
  work_out();
}

void Accounts::work_out() {
  ledger_ = CropTimeline(context_, book_.in_force());
  servings_ = join_feeding_events(meals_, ledger_.effective());
}

void Accounts::add(const StoredRecord& stored) {
  book_.add(stored);
  work_out();
}

void Accounts::put(const Meal& meal) {
  std::erase_if(meals_, [&](const Meal& other) { return other.command.id == meal.command.id; });
  meals_.reserve(meals_.size() + 1);  // Doubling would leave half of every pond's memory unused.
  meals_.insert(std::ranges::upper_bound(meals_, meal_time(meal), {}, meal_time), meal);
  servings_ = join_feeding_events(meals_, ledger_.effective());
}

void Accounts::trim(Time now) {
  const auto recent = now - always_kept;
  const auto served_from = servings_.size() <= servings_kept
                               ? Time::min()
                               : std::min(recent, servings_[servings_.size() - servings_kept].time);
  const std::span<const FeedingEvent> old(servings_.begin(),
                                          std::ranges::lower_bound(servings_, served_from, {}, &FeedingEvent::time));
  auto crop_from = Time::min();
  if (!ledger_.crops().empty()) {
    const auto& crop = ledger_.crops().back();
    crop_from = time_of(*crop.stocking);
    dropped_feed_ = add_feed(dropped_feed(crop), old, crop);
    dropped_crop_ = crop.stocking->record.id;
  }

  auto needed = lasting_records(ledger_.effective(), recent);
  for (auto serving = servings_.begin() + std::ssize(old); serving != servings_.end(); ++serving) {
    needed.insert(serving->record);
  }
  for (const auto& doubted : ledger_.doubted()) {
    if (now - doubted.record->received < question_lifetime) needed.insert(doubted.record);
  }
  const auto unneeded = [&](const StoredRecord& stored) {
    const auto time = time_of(stored);
    if (stored.verdict == Verdict::questioned) return now - stored.received >= question_lifetime;
    if (is_crop_record(stored)) return time < crop_from;
    if (needed.contains(&stored)) return false;
    if (body_as<record::FeedEaten>(stored) != nullptr) return true;
    return time < (body_as<record::Tray>(stored) != nullptr ? std::max(served_from, now - trays_kept) : recent);
  };
  if (!old.empty()) dropped_until_ = std::max(dropped_until_, served_from);
  book_.forget([&](const StoredRecord& stored) {
    if (!unneeded(stored)) return false;
    dropped_until_ = std::max(dropped_until_, is_crop_record(stored) ? crop_from : time_of(stored));
    return true;
  });
  std::erase_if(meals_, [&](const Meal& meal) { return meal_time(meal) < served_from; });
  meals_.shrink_to_fit();
  work_out();
}

const Meal* Accounts::find_meal(std::string_view id) const {
  const auto found =
      std::find_if(meals_.rbegin(), meals_.rend(), [&](const Meal& meal) { return meal.command.id == id; });
  return found == meals_.rend() ? nullptr : &*found;
}

const CropState* Accounts::crop_to_feed() const {
  const auto* crop = ledger_.running();
  return crop == nullptr || ledger_.dry() || crop->count < 1 ? nullptr : crop;
}

FeedTotals Accounts::dropped_feed(const CropTimeline::Crop& crop) const {
  return crop.stocking->record.id == dropped_crop_ ? dropped_feed_ : FeedTotals{};
}

CropSummary Accounts::summary(const CropTimeline::Crop& crop, Time now) const {
  return ledger_.summarise(context_, crop, add_feed(dropped_feed(crop), servings_, crop), now);
}

std::vector<StoredRecord> Accounts::questions(Time now) const {
  std::vector<StoredRecord> open;
  for (const auto* stored : book_.questioned()) open.push_back(*stored);
  for (const auto& doubted : ledger_.doubted()) {
    auto& stored = open.emplace_back(*doubted.record);
    stored.verdict = Verdict::questioned;
    stored.question = doubted.question;
  }
  std::erase_if(open, [&](const StoredRecord& stored) { return now - stored.received >= question_lifetime; });
  std::ranges::stable_sort(open, {}, &StoredRecord::received);
  return open;
}

}  // namespace pondwatch::feeding
