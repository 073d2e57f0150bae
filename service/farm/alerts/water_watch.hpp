#pragma once

#include "proto/types/warning.hpp"
#include "service/farm/alerts/alert_book.hpp"
#include "service/farm/alerts/water_alarm.hpp"
#include "service/farm/water/water.hpp"

namespace pondwatch {

// One pond's `water` and `forecast` alerts.
class WaterWatch {
 public:
  WaterWatch(const PondSettings& pond, const FarmContext& context, const Water& water, AlertBook& book)
      : pond_(pond), context_(context), water_(water), book_(book) {}

  // Takes up the incidents that are open in the book, and forgets any others.
  void resume();

  // `news` are values that have just come in, `weight` how many readings they count for towards easing an alarm.
  void judge(const Values& news, int weight, Now now);
  void warn(const Prediction& prediction, const Values& values, Now now);

 private:
  struct Extreme {
    double value;
    Time time;
    bool under;
  };

  void note_extreme(Quantity quantity, double value, Time now);
  [[nodiscard]] Condition water_condition(Quantity quantity, double value, bool easing) const;

  const PondSettings& pond_;
  const FarmContext& context_;
  const Water& water_;
  AlertBook& book_;
  PerQuantity<WaterAlarm> alarms_;
  PerQuantity<std::optional<Extreme>> extremes_;  // Of the open incident.
  std::array<WarningLatch, forecast_quantities.size()> warnings_{WarningLatch(), WarningLatch(), WarningLatch()};
};

}  // namespace pondwatch
