#include "service/farm/alerts/water_alarm.hpp"

#include <algorithm>

namespace pondwatch {

bool WaterAlarm::worsen(Level measured) {
  if (measured <= level_) return false;
  level_ = measured;
  respite_.reset();
  return true;
}

bool WaterAlarm::ease(Level with_margin, int new_readings, Millis steady) {
  if (with_margin == Level::unknown || with_margin >= level_) {
    respite_.reset();
    return false;
  }
  if (!respite_) respite_ = Respite{steady};
  respite_->worst = std::max(respite_->worst, with_margin);
  respite_->readings = std::min(respite_->readings + new_readings, readings_to_ease);
  if (respite_->readings < readings_to_ease || steady - respite_->since < ease_after) return false;
  level_ = respite_->worst;
  respite_.reset();
  return true;
}

}  // namespace pondwatch
