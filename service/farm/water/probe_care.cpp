#include "service/farm/water/probe_care.hpp"

#include <algorithm>
#include <cmath>

#include "service/farm/water/probe_track.hpp"

namespace pondwatch {

ProbeCare::Correction ProbeCare::correction_for(const record::Calibration& calibration, Time from) {
  const auto& points = calibration.points;
  const double slope =
      points.size() < 2 ? 1 : (points[1].actual - points[0].actual) / (points[1].measured - points[0].measured);
  const double offset = points.empty() ? 0 : points[0].actual - slope * points[0].measured;
  return {calibration.sensor, calibration.quantity, from, slope, offset};
}

bool ProbeCare::plausible(const record::Calibration& calibration) {
  const double slope = correction_for(calibration, {}).slope;
  return slope >= 0.5 && slope <= 2 && std::ranges::all_of(calibration.points, [&](const auto& point) {
           return std::abs(point.actual - point.measured) <= facts(calibration.quantity).largest_calibration;
         });
}

void ProbeCare::set(std::span<const StoredRecord* const> records, Time now) {
  corrections_.clear();
  windows_.clear();
  for (const auto* stored : records) {
    const auto time = stored->record.time.value_or(stored->received);
    if (const auto* calibration = std::get_if<record::Calibration>(&stored->record.body)) {
      corrections_.push_back(correction_for(*calibration, time));
    } else if (const auto* maintenance = std::get_if<record::Maintenance>(&stored->record.body)) {
      // A new record ends the maintenance before it; one for the whole pond ends every probe's.
      for (auto& window : windows_) {
        if (!maintenance->sensor || window.sensor == maintenance->sensor) window.until = std::min(window.until, time);
      }
      const auto until = time + std::chrono::round<Millis>(maintenance->minutes * 60s);
      if (until > now - 48h) windows_.push_back({maintenance->sensor, time, until});
    }
  }
}

double ProbeCare::corrected(std::string_view sensor, Quantity quantity, double value, Time time) const {
  const auto latest = std::find_if(corrections_.rbegin(), corrections_.rend(), [&](const Correction& correction) {
    return correction.quantity == quantity && correction.from <= time && correction.sensor == sensor;
  });
  if (latest == corrections_.rend()) return value;
  const double result = latest->slope * value + latest->offset;
  // Oxygen corrected to below zero is an emergency, not an impossible value.
  return quantity == Quantity::temperature ? result : std::max(result, 0.0);
}

std::optional<Time> ProbeCare::last_maintenance_end(std::string_view sensor, Time time) const {
  std::optional<Time> end;
  for (const auto& window : windows_) {
    // Measuring by hand is what people do while the probes are out of the water.
    const bool covers = window.sensor ? *window.sensor == sensor : !is_hand(sensor);
    if (covers && window.from <= time && window.from < window.until) end = std::max(end, {window.until});
  }
  return end;
}

std::optional<Time> ProbeCare::maintenance_until(std::string_view sensor, Time time) const {
  const auto end = last_maintenance_end(sensor, time);
  return end > time ? end : std::nullopt;
}

}  // namespace pondwatch
