#include "proto/devices/readings.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "proto/base/strings.hpp"
#include "proto/codec/messages.hpp"
#include "proto/devices/oxygen.hpp"

namespace pondwatch::sources {
namespace {

// Ponds seldom hold more, while 30 % saturation is an emergency. Oxygen of unstated unit is believed only up to here.
constexpr double most_unstated_mg_l = 25;
constexpr Time earliest_device_time = std::chrono::sys_days(2020y / 1 / 1);
constexpr Millis device_clock_lead = 5min;

// nullopt for a clock that was never set or runs ahead, and then the time of receipt counts.
std::optional<Time> believable_time(const Field& field, const Circumstances& when) {
  if (!field.time || *field.time > when.received + device_clock_lead) return std::nullopt;
  const bool believable = field.relative_time ? !when.retained : *field.time >= earliest_device_time;
  return believable ? field.time : std::nullopt;
}

// The message's word counts first, then the config's, then the name's.
std::optional<Unit> unit_of(const Field& field, Quantity quantity, const SourceMapping& mapping) {
  if (const auto stated = parse_unit(quantity, field.unit)) return stated;
  if (mapping.unit || !field.unit.empty()) return mapping.unit;
  return field.meaning && field.meaning->quantity == quantity ? field.meaning->unit : std::nullopt;
}

// A device's own mg/L beats its saturation, and a thermometer beats the one inside another probe.
std::vector<const Field*> choose_fields(const std::vector<Field>& fields, Quantity quantity,
                                        const SourceMapping& mapping) {
  std::map<int, std::vector<const Field*>> by_rank;
  for (const auto& field : fields) {
    const bool wanted =
        mapping.from ? is_named(field, *mapping.from) : field.meaning && field.meaning->quantity == quantity;
    if (!wanted || mapping.ignored) continue;
    const auto unit = unit_of(field, quantity, mapping);
    const bool auxiliary = field.meaning && field.meaning->auxiliary;
    auto& peers = by_rank[auxiliary || (unit && is_saturation(*unit)) ? 1 : 0];
    if (!auxiliary || peers.empty() || peers.front()->path == field.path) peers.push_back(&field);
  }
  return by_rank.empty() ? std::vector<const Field*>{} : by_rank.begin()->second;
}

// The saturation that the message states for the same measurement as this mg/L, if there is no doubt which it is.
std::optional<double> saturation_beside(const Field& oxygen, const std::vector<Field>& fields,
                                        const SourceMapping& mapping) {
  if (mapping.from || mapping.unit || mapping.scale != 1) return std::nullopt;  // The config has said what to read.
  std::vector<const Field*> others;
  for (const auto& field : fields) {
    const bool is_oxygen = field.meaning && field.meaning->quantity == Quantity::oxygen;
    if (is_oxygen && &field != &oxygen && field.time == oxygen.time) others.push_back(&field);
  }
  if (others.size() != 1 || others.front()->number.value_or(0) <= 0) return std::nullopt;
  const auto unit = unit_of(*others.front(), Quantity::oxygen, mapping);
  if (!unit || !is_saturation(*unit)) return std::nullopt;
  return to_standard(Quantity::oxygen, *unit, *others.front()->number);
}

Result<double> convert_field(const Field& field, Quantity quantity, const SourceMapping& mapping,
                             const std::vector<Field>& message, const Surroundings& water) {
  if (!field.number) return fail("not a number: \"{}\"", printable(field.text, 24));
  const double value = *field.number * mapping.scale;
  const auto unit = unit_of(field, quantity, mapping);
  if (!unit && !field.unit.empty()) return fail("unknown unit {}", printable(field.unit, 24));
  if (!unit && quantity == Quantity::oxygen && value > most_unstated_mg_l) {
    return fail("{:g} may be % saturation; state the unit in [[sources]]", value);
  }
  double result = unit ? to_standard(quantity, *unit, value) : value;
  if (quantity == Quantity::oxygen) {
    // A device may have been given the pond's salinity, so its mg/L is never scaled, only checked by its saturation.
    OxygenMeasurement measured;
    (unit && is_saturation(*unit) ? measured.saturation : measured.mg_l) = result;
    if (measured.mg_l && possible(quantity, result) && water.needs_correction()) {
      measured.saturation = saturation_beside(field, message, mapping);
    }
    const auto oxygen = oxygen_in_pond(measured, water);
    if (!oxygen) return fail("saturation cannot be converted without a temperature");
    result = without_zero_drift(*oxygen);
  }
  return result == value ? value : std::round(result * 1e4) / 1e4;
}

const std::string& probe_of(const Field& field) { return field.probe.empty() ? field.path : field.probe; }

// Collects one message's values into readings.
class ReadingSheet {
 public:
  ReadingSheet(const std::vector<Field>& message, const Circumstances& when) : message_(message), when_(when) {}

  void add(std::vector<const Field*> fields, Quantity quantity, const SourceMapping& mapping) {
    // Several probes of one kind are sensors of their own, so that they can be compared.
    const bool several =
        std::ranges::any_of(fields, [&](const Field* field) { return probe_of(*field) != probe_of(*fields[0]); });
    // Newest first, as only one value a sensor can stand for "now".
    std::ranges::stable_sort(fields, std::ranges::greater(), &Field::time);
    for (const auto* field : fields) {
      const auto time = believable_time(*field, when_);
      // A retained message could be of any age unless it says when it was measured.
      if (when_.retained && !time) continue;
      const auto& probe = probe_of(*field);
      const auto sensor =
          bounded_name(several ? when_.sensor + (probe.starts_with('/') ? "" : "/") + probe : when_.sensor);
      auto& reading = readings_.try_emplace({time.value_or(Time::max()), sensor}, Reading{time, sensor}).first->second;
      const bool faulty =
          std::ranges::any_of(reading.faults, [&](const Fault& fault) { return fault.quantity == quantity; });
      if (!reading.values[quantity] && !faulty) put(reading, *field, quantity, mapping);
    }
  }

  Interpretation finish(bool recognised) {
    Interpretation result{recognised, assumed_fresh_};
    for (auto& [key, reading] : readings_) screen(result.readings.emplace_back(std::move(reading)));
    return result;
  }

 private:
  void put(Reading& reading, const Field& field, Quantity quantity, const SourceMapping& mapping) {
    // The reading's own water is the best guide, then the rest of the message's, then the pond's.
    const auto best = [&](Quantity known) {
      const auto own = reading.values[known];
      return own && possible(known, *own) ? own : when_.water[known];
    };
    const Surroundings water{best(Quantity::temperature), best(Quantity::salinity), when_.altitude_m};
    const auto value = convert_field(field, quantity, mapping, message_, water);
    if (!value) {
      const bool unit_unstated = field.number && field.unit.empty() && !unit_of(field, quantity, mapping);
      const double number = field.number.value_or(0) * mapping.scale;
      reading.faults.push_back({quantity, value.error().message,
                                unit_unstated && std::isfinite(number) ? std::optional(number) : std::nullopt});
      return;
    }
    reading.values[quantity] = *value;
    if (!taken_[quantity] && possible(quantity, *value)) when_.water[quantity] = taken_[quantity] = *value;
    const auto unit = unit_of(field, quantity, mapping);
    if (unit && is_saturation(*unit) && !when_.water[Quantity::salinity]) assumed_fresh_ = true;
  }

  const std::vector<Field>& message_;
  Circumstances when_;
  Values taken_;  // The message's newest.
  bool assumed_fresh_ = false;
  std::map<std::pair<Time, std::string>, Reading> readings_;
};

}  // namespace

Interpretation interpret(const std::vector<Field>& fields, const PerQuantity<SourceMapping>& mappings,
                         const Circumstances& when) {
  ReadingSheet sheet(fields, when);
  bool recognised = false;
  const auto add = [&](Quantity quantity) {
    auto chosen = choose_fields(fields, quantity, mappings[quantity]);
    recognised = recognised || !chosen.empty();
    sheet.add(std::move(chosen), quantity, mappings[quantity]);
  };
  for (const auto quantity : measured_quantities) {
    if (quantity != Quantity::oxygen) add(quantity);
  }
  add(Quantity::oxygen);  // Last, as it may need the others.
  return sheet.finish(recognised);
}

}  // namespace pondwatch::sources
