#include "proto/devices/readings.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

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

const std::string& probe_of(const Field& field) { return field.probe.empty() ? field.path : field.probe; }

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
    if (!auxiliary || peers.empty() || probe_of(*peers.front()) == probe_of(field)) peers.push_back(&field);
  }
  if (by_rank.empty()) return {};
  auto& chosen = by_rank.begin()->second;
  // Beside a live value, a record that cannot be dated is some past event or a plan.
  if (!mapping.from && !std::ranges::all_of(chosen, &Field::in_series)) {
    std::erase_if(chosen,
                  [](const Field* field) { return field->in_unknown_list && field->time < earliest_device_time; });
  }
  return chosen;
}

// The saturation that the message states for the same measurement as this mg/L, if there is no doubt which it is.
std::optional<double> saturation_beside(const Field& oxygen, const std::vector<Field>& fields,
                                        const SourceMapping& mapping) {
  const auto is_oxygen = [](const Field& field) {
    return field.meaning && field.meaning->quantity == Quantity::oxygen;
  };
  if (!is_oxygen(oxygen) || mapping.scale != 1) return std::nullopt;  // The config has said what to read.
  const auto unit_in = [&](const Field& field) -> std::optional<Unit> {
    if (is_oxygen(field)) return unit_of(field, Quantity::oxygen, {});
    // Under 2, a plain "saturation" may be a fraction.
    const bool plain =
        field.group() == oxygen.group() && lower(field.path).ends_with("/saturation") && field.number > 2.0;
    return plain ? std::optional(Unit::percent) : std::nullopt;
  };
  std::vector<const Field*> others;
  for (const auto& field : fields) {
    // The same number again is the same probe's, in ppm.
    if ((is_oxygen(field) || unit_in(field)) && field.number != oxygen.number && field.time == oxygen.time)
      others.push_back(&field);
  }
  if (others.size() > 1) std::erase_if(others, [&](const Field* other) { return other->group() != oxygen.group(); });
  if (others.size() != 1 || others.front()->number.value_or(0) <= 0) return std::nullopt;
  const auto unit = unit_in(*others.front());
  if (!unit || !is_saturation(*unit)) return std::nullopt;
  return to_standard(Quantity::oxygen, *unit, *others.front()->number);
}

// `value` is the field's: a fraction if it is a saturation, and otherwise mg/L.
OxygenMeasurement oxygen_measurement(const Field& field, double value, const Source& source,
                                     const std::vector<Field>& message) {
  const auto& mapping = source.mappings[Quantity::oxygen];
  if (const auto unit = unit_of(field, Quantity::oxygen, mapping); unit && is_saturation(*unit)) {
    return {.saturation = value};
  }
  const auto saturation = saturation_beside(field, message, mapping);
  // A device of unknown make may have been told the pond's salinity, so only its own saturation overrules its mg/L.
  const auto usual = field.compensated.value_or(saturation ? only_for_temperature : Compensation{});
  return {value, saturation, source.compensated.instead_of(usual)};
}

// In the quantity's own unit; a saturation comes out as a fraction.
Result<double> value_of(const Field& field, Quantity quantity, const SourceMapping& mapping) {
  if (!field.number) return fail("not a number: \"{}\"", printable(field.text, 24));
  const double value = *field.number * mapping.scale;
  const auto unit = unit_of(field, quantity, mapping);
  if (!unit && !field.unit.empty()) return fail("unknown unit {}", printable(field.unit, 24));
  if (!unit && quantity == Quantity::oxygen && value > most_unstated_mg_l) {
    return fail("{:g} may be % saturation; state the unit in [[sources]]", value);
  }
  return unit ? to_standard(quantity, *unit, value) : value;
}

std::vector<UnreadField> unread_fields(const std::vector<Field>& fields, const std::set<const Field*>& read) {
  std::vector<UnreadField> unread;
  std::set<std::string_view> listed;
  for (const auto& field : fields) {
    const bool better_known_by_alias = (field.in_series || field.path.empty()) && !field.aliases.empty();
    const auto& name = better_known_by_alias ? field.aliases.front() : field.path;
    if (read.contains(&field) || !listed.insert(name).second) continue;
    // One with a meaning was passed over for a better one, or on the config's word.
    unread.push_back({printable(name), field.may_be_water && field.number && !field.meaning});
  }
  return unread;
}

// Collects one message's values into readings.
class ReadingSheet {
 public:
  ReadingSheet(const std::vector<Field>& message, const Source& source, Circumstances when)
      : message_(message), source_(source), when_(std::move(when)) {}

  void add(std::vector<const Field*> fields, Quantity quantity) {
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
      if (!reading.values[quantity] && !faulty) put(reading, *field, quantity);
    }
  }

  std::vector<Reading> finish() {
    std::vector<Reading> readings;
    for (auto& [key, reading] : readings_) screen(readings.emplace_back(std::move(reading)));
    return readings;
  }

 private:
  void put(Reading& reading, const Field& field, Quantity quantity) {
    const auto& mapping = source_.mappings[quantity];
    const double number = field.number.value_or(0) * mapping.scale;
    auto value = value_of(field, quantity, mapping);
    if (value && quantity == Quantity::oxygen) value = oxygen_for(reading, field, *value);
    if (!value) {
      const bool unit_unstated = field.number && field.unit.empty() && !unit_of(field, quantity, mapping);
      reading.faults.push_back({quantity, value.error().message,
                                unit_unstated && std::isfinite(number) ? std::optional(number) : std::nullopt});
      return;
    }
    reading.values[quantity] = *value == number ? number : std::round(*value * 1e4) / 1e4;
    if (!possible(quantity, *value)) return;
    // Fields come newest first. Of several probes at that time, the warmest and saltiest leave the least oxygen.
    if (!newest_[quantity]) newest_time_[quantity] = field.time;
    if (field.time == newest_time_[quantity]) newest_[quantity] = std::max(newest_[quantity], {*value});
  }

  Result<double> oxygen_for(Reading& reading, const Field& field, double value) const {
    // The reading's own water is the best guide, then the rest of the message's, then the pond's.
    const auto water = when_.water.with(newest_).with(reading.values);
    const auto measured = oxygen_measurement(field, value, source_, message_);
    const auto oxygen = oxygen_in_pond(measured, water);
    if (!oxygen) return fail("saturation cannot be converted without a temperature");
    reading.notes = guesses_behind(measured, water);
    return without_zero_drift(*oxygen);
  }

  const std::vector<Field>& message_;
  const Source& source_;
  Circumstances when_;
  Values newest_;
  PerQuantity<std::optional<Time>> newest_time_;
  std::map<std::pair<Time, std::string>, Reading> readings_;
};

}  // namespace

Interpretation interpret(const std::vector<Field>& fields, const Source& source, const Circumstances& when) {
  ReadingSheet sheet(fields, source, when);
  Interpretation result;
  std::set<const Field*> read;
  const auto add = [&](Quantity quantity) {
    auto chosen = choose_fields(fields, quantity, source.mappings[quantity]);
    result.given[quantity] = !chosen.empty();
    read.insert(chosen.begin(), chosen.end());
    sheet.add(std::move(chosen), quantity);
  };
  for (const auto quantity : measured_quantities) {
    if (quantity != Quantity::oxygen) add(quantity);
  }
  add(Quantity::oxygen);  // Last, as it may need the others.
  result.unread = unread_fields(fields, read);
  result.readings = sheet.finish();
  return result;
}

}  // namespace pondwatch::sources
