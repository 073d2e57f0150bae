#include "service/farm/water/probe_care.hpp"

#include <algorithm>

namespace pondwatch {

void ProbeCare::set(std::span<const StoredRecord* const> records, Time now) {
  calibrations_.clear();
  maintenance_.clear();
  for (const auto* stored : records) {
    const auto time = stored->record.time.value_or(stored->received);
    if (const auto* calibration = std::get_if<record::Calibration>(&stored->record.body)) {
      calibrations_.emplace_back(time, *calibration);
    } else if (const auto* maintenance = std::get_if<record::Maintenance>(&stored->record.body)) {
      if (dropped_.contains(stored->record.id)) continue;
      const auto until = time + std::chrono::round<Millis>(maintenance->minutes * 60s);
      if (until > now - 48h || !maintenance_.empty())
        maintenance_.push_back({maintenance->sensor, time, until, stored->record.id});
    }
  }
}

void ProbeCare::drop_maintenance() {
  for (const auto& entry : maintenance_) dropped_.insert(entry.record_id);
  maintenance_.clear();
}

const record::Calibration* ProbeCare::calibration(std::string_view sensor, Quantity quantity, Time time) const {
  const auto latest = std::find_if(calibrations_.rbegin(), calibrations_.rend(), [&](const auto& entry) {
    return entry.first <= time && entry.second.quantity == quantity && entry.second.sensor == sensor;
  });
  return latest == calibrations_.rend() ? nullptr : &latest->second;
}

double ProbeCare::corrected(std::string_view sensor, Quantity quantity, double value, Time time) const {
  const auto* in_force = calibration(sensor, quantity, time);
  if (in_force == nullptr) return value;
  const double result = in_force->corrected(value);
  // Oxygen corrected to below zero is an emergency, not an impossible value.
  return quantity == Quantity::temperature ? result : std::max(result, 0.0);
}

// Each record replaces those before it for the probes that it names, and for no others.
std::optional<ProbeCare::Maintenance> ProbeCare::last_maintenance(std::string_view sensor, Time time) const {
  std::optional<Maintenance> last;
  for (const auto& entry : maintenance_) {
    // Measuring by hand is what people do while the probes are out of the water.
    const bool covers = entry.sensor ? *entry.sensor == sensor : !is_hand(sensor);
    if (!covers || entry.from > time) continue;
    if (entry.until > entry.from) {
      last = entry;
    } else if (last) {
      last->until = std::min(last->until, entry.from);
    }
  }
  return last;
}

std::optional<Time> ProbeCare::maintenance_until(std::string_view sensor, Time time) const {
  const auto last = last_maintenance(sensor, time);
  return last && last->until > time ? std::optional(last->until) : std::nullopt;
}

bool ProbeCare::any_maintenance_at(Time time) const {
  return std::ranges::any_of(maintenance_, [&](const Maintenance& entry) {
    return maintenance_until(entry.sensor.value_or(""), time).has_value();
  });
}

}  // namespace pondwatch
