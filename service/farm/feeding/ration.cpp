#include "service/farm/feeding/ration.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "service/farm/feeding/instructions.hpp"
#include "service/farm/feeding/reasons.hpp"
#include "service/farm/feeding/room.hpp"
#include "service/farm/feeding/wording.hpp"

namespace pondwatch::feeding {
namespace {

// How far the model may move what the trays call for. The same both ways, or each day's swing would leave a drift.
constexpr double most_water_effect = 1.1;
// How long the doses of a window stop after trays that were hardly touched.
constexpr Millis doses_skipped_for = 3h;
// Animals that are hungry again may still leave stale feed alone, so fresh feed has to be tried.
constexpr int most_skips_in_a_row = 3;

void start_from(FeedCommand& command, std::string_view basis, double grams) {
  command.basis = basis;
  command.predicted_g = command.amount_g = round_figure(grams);
}

// What the model is asked about the next meal.
class ModelQuestion {
 public:
  ModelQuestion(const RationSources& sources, const FeedCommand& command, bool in_bad_water)
      : predictor_(sources.context.feeding.use_model ? sources.predictor : nullptr) {
    if (predictor_ == nullptr) return;
    const auto& timeline = sources.records.timeline();
    const auto feedings = feedings_of(timeline.crops().back(), sources.records.feedings());
    past_ = to_intakes(sources.context, timeline, feedings);
    std::erase_if(past_, [&](const Intake& one) { return one.time >= command.time; });
    const auto& inputs = *command.inputs;
    next_ = {command.time, inputs.count, inputs.mean_weight_g, inputs.temperature_c, inputs.do_mg_l, command.table_g};
    // Water that a rule cuts for is kept from the model, or the meal would be cut twice.
    if (in_bad_water) next_.temperature_c = next_.do_mg_l = std::nullopt;
  }

  [[nodiscard]] std::optional<double> grams() const { return ask(next_); }

  // How much more or less will be eaten in the present water than in that of an earlier meal.
  [[nodiscard]] std::optional<double> water_effect_since(const Eaten& meal) const {
    auto now = next_;
    if (!meal.temperature_c) now.temperature_c.reset();
    if (!meal.do_mg_l) now.do_mg_l.reset();
    auto then = now;
    if (now.temperature_c) then.temperature_c = meal.temperature_c;
    if (now.do_mg_l) then.do_mg_l = meal.do_mg_l;
    const auto now_g = ask(now);
    const auto then_g = ask(then);
    if (!now_g || !then_g) return std::nullopt;
    return std::clamp(*now_g / *then_g, 1 / most_water_effect, most_water_effect);
  }

 private:
  [[nodiscard]] std::optional<double> ask(const Intake& next) const {
    const auto grams = predictor_ == nullptr ? std::nullopt : predictor_->predict(past_, next);
    if (!grams || !std::isfinite(*grams)) return std::nullopt;
    return std::max(*grams, *next.table_g / 100);
  }

  const FeedPredictor* predictor_;
  std::vector<Intake> past_;
  Intake next_;
};

void bound(FeedCommand& command, std::string_view reason, double least_g, double most_g) {
  const double bounded_g = std::clamp(command.amount_g, std::min(least_g, most_g), most_g);
  if (round_figure(bounded_g) != command.amount_g) adjust(command, reason, bounded_g / command.amount_g);
}

// The step is shown on the first order after the trays, and is part of the starting amount from then on.
double new_tray_step(const RationSources& sources) {
  const auto& level = *sources.records.appetite().level();
  const bool fed_since = std::ranges::any_of(sources.records.feedings(), [&](const FeedingEvent& event) {
    return event.time > level.meal.time && event.ordered_g() > 0;
  });
  return fed_since ? 1 : level.tray_step;
}

void start_from_appetite(FeedCommand& command, const RationSources& sources, const ModelQuestion& model, double share) {
  const auto effect = model.water_effect_since(sources.records.appetite().level()->meal);
  const double step = new_tray_step(sources);
  start_from(command, effect ? basis::model : basis::table, command.table_g * share / step * effect.value_or(1));
  if (step != 1) adjust(command, step > 1 ? reason::tray_empty : reason::tray_leftovers, step);
  bound(command, reason::table_limit, 0, sources.context.feeding.most_of_table * command.table_g);
}

// Only the animals can ask for more than the table.
void start_from_table(FeedCommand& command, const RationSources& sources, const ModelQuestion& model,
                      const Slot& slot) {
  const auto predicted_g = model.grams();
  start_from(command, predicted_g ? basis::model : basis::table,
             std::min(predicted_g.value_or(command.table_g), command.table_g));
  bound(command, reason::table_limit, sources.context.feeding.least_of_table * command.table_g, command.table_g);
  const double most_each_g = ramp_limit_each_g(sources.context, sources.crop(), slot.time);
  bound(command, reason::after_blind, 0, most_each_g * command.inputs->count * slot.day_share);
}

// Whether most of the last feed still lies in the pond, by what was seen since the meal before this one.
bool trays_call_for_a_skip(const RationSources& sources, const Slot& slot) {
  const auto since = next_meal_since(sources.records, slot);
  const auto& feedings = sources.records.feedings();
  for (auto event = feedings.rbegin(); event != feedings.rend() && event->time >= sources.crop().stocked_at; ++event) {
    const auto left_pct = event->time < slot.time ? left_in_pond_pct(*event) : std::nullopt;
    if (!left_pct) continue;
    const auto seen_at = event->leftover_pct ? event->checked_at : time_of(*event->record);
    const bool is_recent = seen_at >= since && slot.time - std::max(seen_at, slot.meal_start) < doses_skipped_for;
    const auto last_fed = std::find_if(event, feedings.rend(), std::mem_fn(&FeedingEvent::was_fed));
    const auto looks_unfed =
        std::count_if(event, last_fed, [](const FeedingEvent& unfed) { return unfed.leftover_pct.has_value(); });
    return is_recent && tray_is_untouched(*left_pct) && !event->in_bad_water() && looks_unfed < most_skips_in_a_row;
  }
  return false;
}

void start_ration(FeedCommand& command, const RationSources& sources, const Slot& slot, bool in_bad_water) {
  const auto& [context, records, predictor] = sources;
  if (is_blind(context, sources.crop(), slot.time)) return start_from(command, basis::blind, command.table_g);
  const ModelQuestion model(sources, command, in_bad_water);
  if (const auto share = records.appetite().share_at(slot.time)) {
    start_from_appetite(command, sources, model, *share);
  } else {
    start_from_table(command, sources, model, slot);
  }
  const double factor = records.appetite().bad_water_factor(slot.time);
  if (factor < 1 && (in_bad_water || records.appetite().outlasts_bad_water()))
    adjust(command, reason::tray_leftovers, factor);
  if (trays_call_for_a_skip(sources, slot)) adjust(command, reason::tray_untouched, 0);
}

}  // namespace

void adjust(FeedCommand& command, std::string_view reason, double factor) {
  command.adjustments.push_back({std::string(reason), factor});
  double grams = command.predicted_g.value_or(0);
  for (const auto& step : command.adjustments) grams *= step.factor;
  command.amount_g = round_figure(grams);
}

FeedCommand plan_ration(const RationSources& sources, const Slot& slot, const std::optional<MealWater>& water) {
  const auto& [context, records, predictor] = sources;
  const auto& crop = sources.crop();
  const auto day_g = table_day_g(context, crop, slot.time);
  FeedCommand command{.id = slot.id, .time = slot.time, .expires = slot.expires};
  command.table_g = round_figure(day_g.value_or(0) * slot.day_share);
  command.inputs = {
      .count = expected_count(context, crop, slot.time),
      .mean_weight_g = round_figure(projected_weight_g(context, crop, slot.time)),
      .temperature_c = water && water->temperature ? std::optional(water->temperature->value) : std::nullopt,
      .do_mg_l = water ? known_oxygen(context, *water) : std::nullopt,
      .day_share = slot.day_share,
      .dose = slot.doses > 1,
      .meal_start = slot.doses > 1 ? slot.meal_start : Time{}};
  const auto cuts = water ? water_cuts(context, *water) : std::vector<Adjustment>{};

  if (const auto* set = amount_set_for(records, slot)) {
    start_from(command, basis::overridden, *body_as<record::Override>(*set)->amount_g / slot.doses);
  } else if (!day_g) {
    command.basis = basis::table;
    adjust(command, reason::no_feed_table, 0);
  } else {
    start_ration(command, sources, slot, std::ranges::any_of(cuts, reason::is_bad_water, &Adjustment::reason));
    if (const auto cut = cut_at(records, slot.time)) adjust(command, reason::cut, 1 - cut->percent / 100);
  }

  const double room = room_for(context, records, slot, command.amount_g * slot.doses);
  if (hold_on(records, slot)) adjust(command, reason::hold, 0);
  if (room < 1) adjust(command, reason::already_fed, room);
  if (!cuts.empty() && water_is_overruled(records, slot)) {
    adjust(command, reason::overruled, 1);
    return command;
  }
  for (const auto& cut : cuts) adjust(command, cut.reason, cut.factor);
  return command;
}

}  // namespace pondwatch::feeding
