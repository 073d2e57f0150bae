#include "service/farm/feeding/days_ahead.hpp"

#include <algorithm>

#include "service/farm/feeding/instructions.hpp"

namespace pondwatch::feeding {
namespace {

// A pond without meal times is taken to be fed once, at noon.
std::vector<Slot> slots_on(const PondContext& context, const CropState& crop, std::chrono::local_days date) {
  const auto& zone = context.farm.zone;
  if (context.pond.programme.empty()) {
    const auto noon = zone.to_utc(date + 12h);
    return {{.time = noon, .meal_start = noon, .before_meal = noon - 24h}};
  }
  std::vector<Slot> slots;
  const auto end = zone.to_utc(date + 24h);
  for (auto time = slot_at(context, crop.stocked_at, zone.to_utc(date) - 1ms).next; time < end;
       time = slots.back().next) {
    slots.push_back(slot_at(context, crop.stocked_at, time));
  }
  return slots;
}

}  // namespace

std::vector<DayRation> rations_ahead(const PondContext& context, const PondRecords& records, Time now, int days) {
  const auto* crop = records.crop_to_feed();
  if (crop == nullptr) return {};
  const auto share = records.appetite().share_at(now);
  const double most_share = context.feeding.most_of_table;
  std::vector<DayRation> rations;
  for (int ahead = 0; ahead < days; ++ahead) {
    DayRation day{.date = local_day(context, now) + std::chrono::days{ahead}, .allowed = 0};
    for (const auto& slot : slots_on(context, *crop, day.date)) {
      const auto each_g = table_each_g(context, *crop, slot.time);
      if (!each_g) return {};
      day.count = expected_count(context, *crop, slot.time);
      day.mean_weight_g = projected_weight_g(context, *crop, slot.time);
      day.blind = is_blind(context, *crop, slot.time);
      const double portions = day.count * slot.day_share;
      const double ration_each_g = share && !day.blind
                                       ? *each_g * std::min(*share, most_share)
                                       : std::min(*each_g, ramp_limit_each_g(context, *crop, slot.time));
      day.table_g += portions * *each_g;
      day.ration_g += portions * ration_each_g;
      day.most_g += portions * *each_g * (day.blind ? 1 : most_share);
      const bool is_to_come = slot.time > now;
      const auto cut = is_to_come ? cut_at(records, slot.time) : std::nullopt;
      const bool left_out = slot.time < crop->stocked_at || (is_to_come && hold_on(records, slot));
      if (!left_out) day.allowed += slot.day_share * (1 - cut.value_or(PlannedCut{}).percent / 100);
    }
    rations.push_back(day);
  }
  return rations;
}

}  // namespace pondwatch::feeding
