#include "service/farm/feeding/ration.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "service/farm/feeding/reasons.hpp"
#include "service/farm/feeding/wording.hpp"

namespace pondwatch::feeding {
namespace {

constexpr std::size_t light_limit = 0;
constexpr std::size_t medium_limit = 1;
constexpr std::size_t severe_limit = 2;

std::optional<Adjustment> oxygen_adjustment(const PondContext& context, std::optional<double> do_mg_l) {
  const auto& under = context.pond.species.bands[Quantity::oxygen].under;
  if (!under) return std::nullopt;
  if (!do_mg_l) return Adjustment{std::string(reason::oxygen_unknown), 0};
  if (*do_mg_l >= (*under)[medium_limit]) return std::nullopt;
  return Adjustment{std::string(reason::low_oxygen),
                    *do_mg_l < (*under)[severe_limit] ? 0 : context.feeding.low_oxygen_factor};
}

// For whiteleg shrimp: less under 20 °C and none under 18; less over 32 and none over 34.
std::optional<Adjustment> temperature_adjustment(const PondContext& context, std::optional<double> temperature_c) {
  const auto& [under, over] = context.pond.species.bands[Quantity::temperature];
  if (temperature_c && under && *temperature_c < (*under)[medium_limit]) {
    const bool too_cold = *temperature_c < std::midpoint((*under)[medium_limit], (*under)[severe_limit]);
    return Adjustment{std::string(reason::cold), too_cold ? 0 : context.feeding.cold_factor};
  }
  if (temperature_c && over && *temperature_c > (*over)[light_limit]) {
    const bool too_warm = *temperature_c > (*over)[medium_limit];
    return Adjustment{std::string(reason::warm), too_warm ? 0 : context.feeding.warm_factor};
  }
  return std::nullopt;
}

const FeedingEvent* last_order_before(std::span<const FeedingEvent> feedings, Time time, bool above_zero) {
  const auto found = std::find_if(feedings.rbegin(), feedings.rend(), [&](const FeedingEvent& event) {
    return event.order != nullptr && event.time < time && (!above_zero || event.ordered_g() > 0);
  });
  return found == feedings.rend() ? nullptr : &*found;
}

// From when "the next meal" has meant this one. A meal that was withheld stayed the next one until it closed.
Time next_meal_since(std::span<const FeedingEvent> feedings, const Slot& slot) {
  const auto* last = last_order_before(feedings, slot.time, false);
  if (last == nullptr || last->time < slot.previous) return slot.previous;
  const auto closed = std::min(last->order->command.expires, slot.time);
  return last->ordered_g() > 0 ? last->time : closed;
}

std::optional<double> model_g(const RationSources& sources, const FeedCommand& command) {
  if (sources.predictor == nullptr || !sources.context.feeding.use_model) return std::nullopt;
  auto past = to_intakes(sources.context, sources.timeline, sources.feedings);
  std::erase_if(past,
                [&](const Intake& one) { return one.time < sources.crop.stocked_at || one.time >= command.time; });
  const auto& inputs = *command.inputs;
  Intake next{command.time, inputs.count, inputs.mean_weight_g, inputs.temperature_c, inputs.do_mg_l, command.table_g};
  // Water that a rule cuts for is kept from the model, or the meal would be cut twice.
  if (temperature_adjustment(sources.context, next.temperature_c)) next.temperature_c.reset();
  if (oxygen_adjustment(sources.context, next.do_mg_l)) next.do_mg_l.reset();
  const auto grams = sources.predictor->predict(past, next);
  if (!grams || !std::isfinite(*grams)) return std::nullopt;
  return std::max(*grams, command.table_g / 100);
}

void adjust_for_trays(FeedCommand& command, const RationSources& sources) {
  const auto* last = last_order_before(sources.feedings, command.time, true);
  const auto since =
      std::max({command.time - tray_lifetime, sources.crop.stocked_at, last == nullptr ? Time::min() : last->time});
  double total_pct = 0;
  double trays = 0;
  for (const auto* stored : sources.timeline.effective()) {
    const auto* tray = body_as<record::Tray>(*stored);
    if (tray == nullptr || time_of(*stored) < since) continue;
    total_pct += tray->leftover_pct;
    ++trays;
  }
  if (trays == 0) return;
  const auto rule = tray_rule(total_pct / trays);
  const bool emptied_a_small_meal =
      rule.factor > 1 && last != nullptr && (last->was_limited() || dispensed_g(*last->order) == 0.0);
  if (!rule.reason.empty() && !emptied_a_small_meal) adjust(command, rule.reason, rule.factor);
}

void bound_around_table(FeedCommand& command, const FeedingSettings& settings) {
  const double bounded_g =
      std::clamp(command.amount_g, settings.least_of_table * command.table_g, settings.most_of_table * command.table_g);
  if (bounded_g != command.amount_g) adjust(command, reason::table_limit, bounded_g / command.amount_g);
}

void start_from(FeedCommand& command, std::string_view basis, double grams) {
  command.basis = basis;
  command.predicted_g = command.amount_g = round_figure(grams);
}

std::chrono::local_days local_day(const PondContext& context, Time time) {
  return std::chrono::floor<std::chrono::days>(context.farm.zone.to_local(time));
}

// The share of this meal that the day still has room for. Under 1 only after the meal times or the table were edited.
double room_in_day(const RationSources& sources, const Slot& slot) {
  const auto& context = sources.context;
  const auto meals = static_cast<double>(context.pond.meals.size());
  double used = 0;
  for (const auto& event : sources.feedings) {
    if (event.ordered_g() <= 0 || local_day(context, event.time) != local_day(context, slot.time)) continue;
    const auto& order = event.order->command;
    const bool from_table = order.inputs && (order.basis == basis::model || order.basis == basis::table);
    const double day_g =
        from_table ? table_day_g(context, order.inputs->count, order.inputs->mean_weight_g).value_or(0) : 0;
    used += day_g > 0 ? order.table_g / day_g : 1 / meals;
  }
  const double room = (1 - used) * meals;
  // The slack covers the rounding of every earlier meal.
  if (room > 0.98 - 0.001 * meals) return 1;
  return room < 0.1 ? 0 : std::round(room * 100) / 100;
}

// Whether this meal went out under another time before the schedule was edited, or a person has just fed it.
bool fed_otherwise(const RationSources& sources, const Slot& slot) {
  const auto from = slot.time - (slot.time - slot.previous) / 2;
  const auto until = slot.time + (slot.next - slot.time) / 2;
  return std::ranges::any_of(sources.feedings, [&](const FeedingEvent& event) {
    if (event.ordered_g() > 0) return event.time > from && event.time < until;
    return event.eaten_g() > 0.0 && event.time >= slot.time && time_of(*event.record) >= slot.time &&
           time_of(*event.record) < slot.closes();
  });
}

}  // namespace

std::optional<record::Hold> hold_on(const RationSources& sources, const Slot& slot) {
  const auto since = next_meal_since(sources.feedings, slot);
  std::optional<record::Hold> longest;
  for (const auto* stored : sources.timeline.effective()) {
    const auto* hold = body_as<record::Hold>(*stored);
    if (hold == nullptr) continue;
    const bool covers = hold->until ? slot.time <= *hold->until : time_of(*stored) >= since;
    if (hold->release) {
      longest.reset();
    } else if (covers && (!longest || hold->until > longest->until)) {
      longest = *hold;
    }
  }
  return longest;
}

std::optional<double> override_g(const RationSources& sources, const Slot& slot) {
  const auto since = std::max(next_meal_since(sources.feedings, slot), sources.crop.stocked_at);
  const auto& records = sources.timeline.effective();
  const auto newest = std::find_if(records.rbegin(), records.rend(), [](const StoredRecord* stored) {
    return body_as<record::Override>(*stored) != nullptr;
  });
  if (newest == records.rend() || time_of(**newest) < since) return std::nullopt;
  const double amount_g = body_as<record::Override>(**newest)->amount_g;
  // One entered while the last meal was withheld went out with that meal when it was released.
  const auto* last = last_order_before(sources.feedings, slot.time, true);
  const bool spent = last != nullptr && last->order->command.basis == basis::overridden &&
                     time_of(**newest) < last->order->command.expires &&
                     last->order->command.predicted_g == round_figure(amount_g);
  return spent ? std::nullopt : std::optional(amount_g);
}

void adjust(FeedCommand& command, std::string_view reason, double factor) {
  command.adjustments.push_back({std::string(reason), factor});
  double grams = command.predicted_g.value_or(0);
  for (const auto& step : command.adjustments) grams *= step.factor;
  command.amount_g = round_figure(grams);
}

FeedCommand plan_ration(const RationSources& sources, const Slot& slot, const std::optional<FreshWater>& water) {
  const auto& context = sources.context;
  const auto table_g = table_meal_g(context, sources.crop, slot.time);
  FeedCommand command{.id = slot.id, .time = slot.time, .expires = slot.expires};
  command.table_g = round_figure(table_g.value_or(0));
  command.inputs = {sources.crop.count, round_figure(projected_weight_g(context, sources.crop, slot.time)),
                    water ? water->temperature_c : std::nullopt, water ? water->do_mg_l : std::nullopt};

  if (const auto grams = override_g(sources, slot)) {
    start_from(command, basis::overridden, *grams);
  } else if (!table_g) {
    command.basis = basis::table;
    adjust(command, reason::no_feed_table, 0);
  } else if (is_blind(context, sources.crop, slot.time)) {
    start_from(command, basis::blind, *table_g);
  } else {
    const auto predicted_g = model_g(sources, command);
    start_from(command, predicted_g ? basis::model : basis::table, predicted_g.value_or(*table_g));
    adjust_for_trays(command, sources);
    bound_around_table(command, context.feeding);
  }

  if (hold_on(sources, slot)) adjust(command, reason::hold, 0);
  const double room = fed_otherwise(sources, slot) ? 0 : room_in_day(sources, slot);
  if (room < 1) adjust(command, reason::already_fed, room);
  if (!water) return command;
  if (const auto step = oxygen_adjustment(context, water->do_mg_l)) adjust(command, step->reason, step->factor);
  if (const auto step = temperature_adjustment(context, water->temperature_c))
    adjust(command, step->reason, step->factor);
  return command;
}

}  // namespace pondwatch::feeding
