#include "service/workbench/feed_import/crop_match.hpp"

#include <algorithm>

#include "service/farm/feeding/wording.hpp"

namespace pondwatch::feed_import {
namespace {

using StoredCrop = feeding::CropTimeline::Crop;
using feeding::figure;

// The last count and weight up to that time, else the first ones after it.
record::Stocking logged_stock_at(std::span<const Intake> rows, Time time) {
  record::Stocking stock;
  for (const Intake& row : rows) {
    if (row.count > 0 && (row.time <= time || stock.count == 0)) stock.count = row.count;
    if (row.mean_weight_g > 0 && (row.time <= time || stock.mean_weight_g == 0))
      stock.mean_weight_g = row.mean_weight_g;
  }
  return stock;
}

// Whether a stocking describes the animals that the log has then, or had shortly before.
bool is_same_stock(std::span<const Intake> rows, const StoredRecord& stocking) {
  const Time time = feeding::time_of(stocking);
  const double days_after = std::max(0.0, to_days(time - rows.back().time));
  const auto logged = logged_stock_at(rows, time);
  const auto& entered = *feeding::body_as<record::Stocking>(stocking);
  return days_after <= 21 && entered.mean_weight_g >= 0.7 * logged.mean_weight_g &&
         entered.mean_weight_g <= (1.5 + 0.05 * days_after) * logged.mean_weight_g &&
         entered.count >= logged.count / 2 && entered.count <= 2 * logged.count;
}

Result<CropMatch> join_running_crop(const PondIntake& rows, const StoredCrop& crop,
                                    const feeding::CropTimeline& timeline) {
  const Time stocked_at = feeding::time_of(*crop.stocking);
  const Time first = std::max(rows.meals.front().time, stocked_at);
  const auto* state = timeline.running_at(first);
  const double logged_g = logged_stock_at(rows.meals, first).mean_weight_g;
  if (state != nullptr && logged_g > 0 && logged_g < 0.4 * state->weighed_g) {
    return bad_input(
        "its crop begins on {} at {} g, but the crop stocked on {} was in the pond then, at {} g. Record that crop's "
        "final harvest with its date, or correct it, and import again",
        rows.zone.format(first, "%F"), figure(logged_g), rows.zone.format(stocked_at, "%F"), figure(state->weighed_g));
  }
  return CropMatch{stocked_at, crop.until};
}

}  // namespace

Result<CropMatch> match_crop(const PondIntake& rows, const feeding::CropTimeline& timeline) {
  const Time first = rows.meals.front().time;
  const auto date = [&](Time time) { return rows.zone.format(time, "%F"); };
  const auto& crops = timeline.crops();
  const auto next = std::ranges::find_if(
      crops, [&](const StoredCrop& crop) { return date(feeding::time_of(*crop.stocking)) > date(first); });
  // A crop that ended on the log's first date is the one before.
  Time free_from = first;
  if (next != crops.begin()) {
    const auto& crop = *std::prev(next);
    if (crop.until == Time::max() || date(crop.until) > date(first)) return join_running_crop(rows, crop, timeline);
    free_from = std::max(first, crop.until + 1s);
  }

  const auto stock = logged_stock_at(rows.meals, first);
  if (stock.count == 0 || stock.mean_weight_g == 0) {
    return bad_input("no row has a {}, and the pond had no crop on {}. Fill it in, or record the stocking first",
                     stock.count == 0 ? "count" : "mean_weight_g", date(first));
  }
  CropMatch match{.from = free_from, .stocking = stock};
  if (next == crops.end()) return match;
  const Time stocked_at = feeding::time_of(*next->stocking);
  if (is_same_stock(rows.meals, *next->stocking)) {
    match.entered_later = next->stocking;
    match.until = next->until;
  } else if (stocked_at <= rows.meals.back().time) {
    const auto logged = logged_stock_at(rows.meals, stocked_at);
    const auto& entered = *feeding::body_as<record::Stocking>(*next->stocking);
    return bad_input(
        "on {} it has {} animals of {} g, but the pond was stocked that day with {} of {} g. Correct that stocking, or "
        "remove the rows before it or from it on",
        date(stocked_at), figure(logged.count), figure(logged.mean_weight_g), figure(entered.count),
        figure(entered.mean_weight_g));
  }
  return match;
}

}  // namespace pondwatch::feed_import
