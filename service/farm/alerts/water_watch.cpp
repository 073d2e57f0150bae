#include "service/farm/alerts/water_watch.hpp"

namespace pondwatch {
namespace {

bool nearer_the_low_side(const Band& band, double value) {
  return band.under && (!band.over || value < (band.under->front() + band.over->front()) / 2);
}

std::string advice_for(const Texts& texts, Quantity quantity, bool under) {
  const auto key = fmt::format("alerts.advice.{}.{}", name(quantity), under ? "under" : "over");
  return texts(texts.catalogue().contains(key) ? key : "alerts.advice.other");
}

}  // namespace

void WaterWatch::resume() {
  extremes_ = {};
  for (const auto quantity : all_quantities) alarms_[quantity] = WaterAlarm(book_.level({AlertKind::water, quantity}));
  for (std::size_t i = 0; i < warnings_.size(); ++i) {
    warnings_[i] = WarningLatch(book_.find({AlertKind::forecast, forecast_quantities[i]}) != nullptr);
  }
}

void WaterWatch::judge(const Values& news, int weight, Now now) {
  for (const auto quantity : all_quantities) {
    const auto& band = pond_.species.bands[quantity];
    auto& alarm = alarms_[quantity];
    const auto value = news[quantity];
    const bool worse = value && alarm.worsen(band.level(*value));
    if (alarm.level() == Level::none) continue;
    if (!band.watched()) {  // The farm has removed the band.
      alarm = {};
      book_.set({{AlertKind::water, quantity}}, now.wall);
      continue;
    }
    if (value) note_extreme(quantity, *value, now.wall);
    if (worse) {
      book_.set(water_condition(quantity, *value, false), now.wall);
    } else if (alarm.ease(water_.level_to_clear(quantity, now), value ? weight : 0, now.steady)) {
      book_.set(water_condition(quantity, water_.current(now)[quantity].value(), true), now.wall);
      if (alarm.level() == Level::none) extremes_[quantity].reset();
    }
  }
}

void WaterWatch::warn(const Prediction& prediction, const Values& values, Now now) {
  const auto& texts = context_.texts;
  const auto& models = context_.models;
  for (std::size_t i = 0; i < warnings_.size(); ++i) {
    const auto quantity = forecast_quantities[i];
    const Subject subject{AlertKind::forecast, quantity};
    const auto& risk = prediction.risks[quantity];
    const auto value = values[quantity];
    const bool stands =
        warnings_[i].update(risk ? std::optional(risk->probability) : std::nullopt,
                            models.water ? models.water->warning_threshold(quantity, models.sensitivity) : 1,
                            value ? pond_.species.bands[quantity].level(*value) : Level::unknown, now.steady);
    if (stands == (book_.find(subject) != nullptr)) continue;
    if (!stands) {
      book_.set({subject, Level::none,
                 texts("alerts.forecast.over_now", {{"pond", pond_.name}, {"quantity", texts.label(quantity)}})},
                now.wall);
    } else if (risk && value) {
      book_.set({subject, Level::severe,
                 texts(risk->under ? "alerts.forecast.under" : "alerts.forecast.over",
                       {{"pond", pond_.name},
                        {"quantity", texts.label(quantity)},
                        {"value", Texts::amount(quantity, *value)},
                        {"limit", Texts::amount(quantity, risk->limit)},
                        {"hours", fmt::format("{:.2g}", risk->within_min / 60.0)},
                        {"advice", advice_for(texts, quantity, risk->under)}})},
                now.wall);
    }
  }
}

void WaterWatch::note_extreme(Quantity quantity, double value, Time now) {
  auto& extreme = extremes_[quantity];
  const auto& band = pond_.species.bands[quantity];
  // After a restart the incident's worst value is no longer known.
  const bool raising = book_.find({AlertKind::water, quantity}) == nullptr;
  if (raising) extreme = {value, now, nearer_the_low_side(band, value)};
  if (extreme && (extreme->under ? value < extreme->value : value > extreme->value)) {
    extreme = {value, now, extreme->under};
  }
}

Condition WaterWatch::water_condition(Quantity quantity, double value, bool easing) const {
  const auto& texts = context_.texts;
  const auto level = alarms_[quantity].level();
  const auto label = texts.label(quantity);
  const auto amount = Texts::amount(quantity, value);
  Condition condition{{AlertKind::water, quantity}, level};
  if (easing) {
    const auto& extreme = extremes_[quantity];
    condition.message =
        texts(level == Level::none ? "alerts.water.recovered" : "alerts.water.easing",
              {{"pond", pond_.name}, {"quantity", label}, {"value", amount}, {"level", texts.label(level)}});
    if (extreme) {
      condition.message += texts("alerts.water.worst", {{"value", Texts::amount(quantity, extreme->value)},
                                                        {"time", context_.farm.zone.format(extreme->time, "%R")}});
    }
    return condition;
  }
  const auto& band = pond_.species.bands[quantity];
  const bool under = nearer_the_low_side(band, value);
  const auto step = static_cast<std::size_t>(level) - static_cast<std::size_t>(Level::light);
  condition.message =
      texts(under ? "alerts.water.under" : "alerts.water.over",
            {{"pond", pond_.name},
             {"quantity", label},
             {"value", amount},
             {"level", texts.label(level)},
             {"limit", Texts::amount(quantity, (under ? band.under : band.over)->at(step))},
             {"advice", level == Level::light ? texts("alerts.advice.light") : advice_for(texts, quantity, under)}});
  return condition;
}

}  // namespace pondwatch
