#include "proto/devices/readings.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "proto/base/strings.hpp"
#include "proto/codec/messages.hpp"
#include "proto/types/chemistry.hpp"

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

Result<double> convert_field(const Field& field, Quantity quantity, const SourceMapping& mapping,
                             const Circumstances& when) {
  if (!field.number) return fail("not a number: \"{}\"", printable(field.text, 24));
  const double value = *field.number * mapping.scale;
  const auto unit = unit_of(field, quantity, mapping);
  if (!unit && !field.unit.empty()) return fail("unknown unit {}", printable(field.unit, 24));
  if (!unit && quantity == Quantity::oxygen && value > most_unstated_mg_l) {
    return fail("{:g} may be % saturation; state the unit in [[sources]]", value);
  }
  if (!unit) return value;
  double result = to_standard(quantity, *unit, value);
  if (is_saturation(*unit)) {
    const auto temperature = when.water[Quantity::temperature];
    if (!temperature) return fail("saturation cannot be converted without a temperature");
    result *= oxygen_saturation_mg_l(*temperature, when.water[Quantity::salinity].value_or(0), when.altitude_m);
  }
  return result == value ? value : std::round(result * 1e4) / 1e4;
}

const std::string& probe_of(const Field& field) { return field.probe.empty() ? field.path : field.probe; }

// Collects one message's values into readings.
class ReadingSheet {
 public:
  explicit ReadingSheet(const Circumstances& when) : when_(when) {}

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
    const auto pond_water = when_.water;
    for (const auto known : {Quantity::temperature, Quantity::salinity}) {
      if (reading.values[known] && possible(known, *reading.values[known])) when_.water[known] = reading.values[known];
    }
    const auto value = convert_field(field, quantity, mapping, when_);
    when_.water = pond_water;
    if (!value) {
      reading.faults.push_back({quantity, value.error().message});
      return;
    }
    reading.values[quantity] = *value;
    if (!taken_[quantity] && possible(quantity, *value)) when_.water[quantity] = taken_[quantity] = *value;
    const auto unit = unit_of(field, quantity, mapping);
    if (unit && is_saturation(*unit) && !when_.water[Quantity::salinity]) assumed_fresh_ = true;
  }

  Circumstances when_;
  Values taken_;  // The message's newest.
  bool assumed_fresh_ = false;
  std::map<std::pair<Time, std::string>, Reading> readings_;
};

}  // namespace

Interpretation interpret(const std::vector<Field>& fields, const PerQuantity<SourceMapping>& mappings,
                         const Circumstances& when) {
  ReadingSheet sheet(when);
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
