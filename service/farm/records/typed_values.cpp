#include "service/farm/records/typed_values.hpp"

#include "proto/devices/units.hpp"

namespace pondwatch {

LabValues read_lab_values(const record::Lab& lab) {
  LabValues found;
  for (const auto& [key, number] : lab.values) {
    const auto own = parse_measured_quantity(key);
    const auto meaning = own ? sources::Meaning{*own} : sources::recognise(key);
    if (!meaning) continue;
    const auto quantity = meaning->quantity;
    const auto unit = meaning->unit.value_or(sources::standard_unit(quantity));
    const bool convertible =
        unit != sources::Unit::other && !(quantity == Quantity::oxygen && sources::is_saturation(unit));
    const double value = convertible ? sources::to_standard(quantity, unit, number) : number;
    if (!convertible || !possible(quantity, value)) {
      found.unusable.push_back(key);
    } else if (own || !found.values[quantity]) {
      found.values[quantity] = value;
    }
  }
  return found;
}

StoredRecord slimmed(StoredRecord stored) {
  constexpr int others_kept = 4;
  if (auto* lab = std::get_if<record::Lab>(&stored.record.body)) {
    int others = 0;
    std::erase_if(lab->values, [&](const auto& value) {
      return !parse_measured_quantity(value.first) && !sources::recognise(value.first) && ++others > others_kept;
    });
  }
  return stored;
}

std::optional<LoggedReading> typed_reading(const StoredRecord& stored) {
  Values values;
  if (const auto* lab = std::get_if<record::Lab>(&stored.record.body)) values = read_lab_values(*lab).values;
  if (const auto* reading = std::get_if<record::HandReading>(&stored.record.body)) values = reading->values;
  if (stored.verdict != Verdict::accepted || !any_known(values)) return std::nullopt;
  return LoggedReading{.pond = stored.pond,
                       .reading = {.sensor = std::string(hand_sensor), .values = values},
                       .time = stored.record.time.value_or(stored.received),
                       .received = stored.received};
}

std::set<std::string_view> entered_before_clock_went_back(std::span<const StoredRecord> records) {
  std::set<std::string_view> ids;
  auto earliest_since = Time::max();
  for (auto stored = records.rbegin(); stored != records.rend(); ++stored) {
    if (stored->received - sample_period > earliest_since) ids.insert(stored->record.id);
    earliest_since = std::min(earliest_since, stored->received);
  }
  return ids;
}

}  // namespace pondwatch
