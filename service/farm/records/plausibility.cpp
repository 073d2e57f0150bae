#include "service/farm/records/plausibility.hpp"

#include <algorithm>

#include "service/farm/feeding/wording.hpp"

namespace pondwatch::feeding {
namespace {

using Objection = std::optional<std::string>;

struct Impossibility {
  const PondContext& context;

  [[nodiscard]] Objection outside(std::string_view field, double value, double least, double most) const {
    if (value >= least && value <= most) return std::nullopt;
    return say(context, "refused.range", {{"field", field}, {"least", figure(least)}, {"most", figure(most)}});
  }
  [[nodiscard]] Objection weight(double grams) const { return outside("mean_weight_g", grams, 1e-4, 1e6); }
  [[nodiscard]] Objection water(Quantity quantity, double value) const {
    if (possible(quantity, value)) return std::nullopt;
    return say(
        context, "refused.water",
        {{"quantity", Texts::in(context.farm.language).label(quantity)}, {"value", Texts::amount(quantity, value)}});
  }

  Objection operator()(const record::Stocking& body) const {
    const auto count = outside("count", body.count, 1, 1e10);
    return count ? count : weight(body.mean_weight_g);
  }
  Objection operator()(const record::Weighing& body) const { return weight(body.mean_weight_g); }
  Objection operator()(const record::Mortality& body) const { return outside("count", body.count, 0, 1e10); }
  Objection operator()(const record::Harvest& body) const {
    const auto total = outside("weight_kg", body.weight_kg, 0, 1e9);
    return total || !body.mean_weight_g ? total : weight(*body.mean_weight_g);
  }
  Objection operator()(const record::FeedEaten& body) const { return outside("feed_g", body.feed_g, 0, 1e9); }
  Objection operator()(const record::Tray& body) const { return outside("leftover_pct", body.leftover_pct, 0, 100); }
  Objection operator()(const record::Override& body) const { return outside("amount_g", body.amount_g, 0, 1e9); }
  Objection operator()(const record::HandReading& body) const {
    for (const auto quantity : measured_quantities) {
      if (auto objection = body.values[quantity] ? water(quantity, *body.values[quantity]) : std::nullopt)
        return objection;
    }
    return all_zero(body.values) ? Objection(say(context, "refused.zeros")) : std::nullopt;
  }
  Objection operator()(const record::Calibration& body) const {
    for (const auto& point : body.points) {
      for (const double value : {point.measured, point.actual}) {
        if (auto objection = water(body.quantity, value)) return objection;
      }
    }
    return body.slope() > 0 ? std::nullopt : Objection(say(context, "refused.slope"));
  }
  Objection operator()(const auto& /*body*/) const { return std::nullopt; }
};

// Points that look harmless where they were taken can move a limit a long way, so the limits are where it is judged.
Objection doubt_calibration(const PondContext& context, const record::Calibration& body) {
  constexpr double most_oxygen_added = 1;
  if (auto objection = Impossibility{context}(body)) return objection;  // An earlier release took these.
  const auto& band = context.pond.species.bands[body.quantity];
  const double largest = facts(body.quantity).largest_calibration;
  const auto question = [&](double measured) {
    return say(context, "doubt.calibration",
               {{"measured", Texts::amount(body.quantity, measured)},
                {"actual", Texts::amount(body.quantity, body.corrected(measured))}});
  };
  const auto moves_too_far = [&](double measured, double most_added) {
    const double change = body.corrected(measured) - measured;
    return change > most_added + 1e-9 || change < -largest - 1e-9;
  };
  if (band.under) {
    for (const double limit : {band.under->back(), band.under->front()}) {
      if (moves_too_far(limit,
                        body.quantity == Quantity::oxygen && limit == band.under->back() ? most_oxygen_added : largest))
        return question(limit);
    }
  }
  if (band.over && body.quantity != Quantity::oxygen && moves_too_far(band.over->back(), largest))
    return question(band.over->back());
  for (const auto& point : body.points) {
    if (moves_too_far(point.measured, largest) || body.slope() < 0.5 || body.slope() > 2)
      return question(point.measured);
  }
  return std::nullopt;
}

Objection doubt_stocking(const PondContext& context, const record::Stocking& body, const CropState* crop) {
  constexpr double largest_pond_g = 200e6;
  if (crop != nullptr) {
    return say(context, "doubt.restocked", {{"date", context.farm.zone.format(crop->stocked_at, "%F")}});
  }
  const auto& rows = context.pond.species.feed_table.rows;
  const bool outgrows_table = rows.size() > 2 && body.mean_weight_g > 2 * rows.back().weight_g;
  if (!outgrows_table && body.count * body.mean_weight_g <= largest_pond_g) return std::nullopt;
  return say(context, "doubt.stocking", {{"count", figure(body.count)}, {"weight", figure(body.mean_weight_g)}});
}

// The limits are wide: they are there to catch a misplaced point or a wrong unit, not to argue with a sample.
struct CropDoubt {
  const PondContext& context;
  const CropState& crop;
  Time time;

  [[nodiscard]] double weight_g() const { return projected_weight_g(context, crop, time); }
  [[nodiscard]] double biomass_g() const { return crop.count * weight_g(); }

  [[nodiscard]] Objection weight(double grams) const {
    const double most = std::max(1.6 * weight_g(), 1.25 * heaviest_weight_g(context, crop, time));
    if (grams >= 0.6 * crop.weighed_g && grams <= most) return std::nullopt;
    return say(context, "doubt.weight", {{"weight", figure(grams)}, {"expected", figure(weight_g())}});
  }
  [[nodiscard]] Objection feed(double grams, double most_meals) const {
    const double usual_g = table_meal_g(context, crop, time).value_or(0.03 * biomass_g());
    if (grams == 0 || (grams >= usual_g / 200 && grams <= most_meals * usual_g)) return std::nullopt;
    return say(context, "doubt.feed", {{"amount", mass(grams)}, {"expected", mass(usual_g)}});
  }

  Objection operator()(const record::Weighing& body) const { return weight(body.mean_weight_g); }
  Objection operator()(const record::Mortality& body) const {
    if (body.count <= 0.9 * crop.count) return std::nullopt;
    return say(context, "doubt.mortality", {{"count", figure(body.count)}, {"alive", figure(crop.count)}});
  }
  Objection operator()(const record::Harvest& body) const {
    if (auto objection = body.mean_weight_g ? weight(*body.mean_weight_g) : std::nullopt) return objection;
    // Without a weight of its own, a last harvest may come long after the last weighing.
    const double each_g = body.mean_weight_g.value_or(body.final ? heaviest_weight_g(context, crop, time) : weight_g());
    if (body.weight_kg * 1000 / each_g <= (body.final ? 2 : 0.95) * crop.count) return std::nullopt;
    return say(context, body.final ? "doubt.final_harvest" : "doubt.harvest",
               {{"amount", mass(body.weight_kg * 1000)}, {"biomass", mass(biomass_g())}});
  }
  Objection operator()(const record::FeedEaten& body) const { return feed(body.feed_g, 5); }
  Objection operator()(const record::Override& body) const { return feed(body.amount_g, 2); }
  Objection operator()(const record::Dry& body) const {
    return body.dry ? Objection(say(context, "doubt.dry", {{"alive", figure(crop.count)}})) : std::nullopt;
  }
  Objection operator()(const auto& /*body*/) const { return std::nullopt; }
};

}  // namespace

std::optional<std::string> impossibility(const PondContext& context, const record::Body& body) {
  return std::visit(Impossibility{context}, body);
}

std::optional<std::string> doubt(const PondContext& context, const record::Body& body, const CropState* crop,
                                 Time time) {
  if (const auto* stocking = std::get_if<record::Stocking>(&body)) return doubt_stocking(context, *stocking, crop);
  if (const auto* calibration = std::get_if<record::Calibration>(&body))
    return doubt_calibration(context, *calibration);
  return crop == nullptr ? std::nullopt : std::visit(CropDoubt{context, *crop, time}, body);
}

std::optional<std::string> doubt_emptied(const PondContext& context, const record::Body& body, const CropState* crop,
                                         Time time) {
  const auto* harvest = std::get_if<record::Harvest>(&body);
  if (harvest == nullptr || !harvest->final || crop == nullptr) return std::nullopt;
  const double biomass_g = crop->count * harvest->mean_weight_g.value_or(projected_weight_g(context, *crop, time));
  if (harvest->weight_kg * 1000 >= biomass_g / 3) return std::nullopt;
  return say(context, "doubt.small_final_harvest",
             {{"amount", mass(harvest->weight_kg * 1000)}, {"biomass", mass(biomass_g)}});
}

}  // namespace pondwatch::feeding
