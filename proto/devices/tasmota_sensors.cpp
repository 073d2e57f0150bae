#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "proto/base/strings.hpp"
#include "proto/devices/json_fields.hpp"

// Tasmota's SENSOR message, which has a block for each sensor on the board.
namespace pondwatch::sources {
namespace {

// Only the probes made for water count by default: a board also reports its chip's temperature, and the air's
// temperature and oxygen.
bool measures_water(Quantity quantity, std::string_view block_name, const nlohmann::json& block, std::string_view key) {
  if (quantity == Quantity::oxygen) return lower(key) != "oxygen" && lower(key) != "o2";
  if (quantity != Quantity::temperature) return true;
  // All EZO circuits share a name, and of those with a temperature only the thermometer has nothing else.
  if (block_name.starts_with("EZO")) return block.size() == 1;
  return block_name.starts_with("DS18") || block_name == "NeoPool";
}

void add_tasmota_block(const std::string& name, const nlohmann::json& block, const std::string& temperature_unit,
                       std::vector<Field>& fields) {
  const auto id = printable(text_of(member(block, "Id")));
  for (const auto& item : block.items()) {
    if (fields.size() > max_fields) return;
    // A controller lists a value's limits and switches beside it.
    const bool among_settings = item.value().contains("Data");
    if (item.value().is_structured() && !among_settings) continue;
    const auto step = pointer_step(item.key()) + (among_settings ? "/Data" : "");
    auto& field = fields.emplace_back(
        scalar_field(pointer_step(name) + step, among_settings ? member(item.value(), "Data") : item.value()));
    if (!id.empty()) field.aliases = {pointer_step(id) + step};
    field.probe = id.empty() ? name : id;
    field.meaning = recognise(item.key());
    if (item.key() == "DisolvedOxygen") field.meaning = Meaning{Quantity::oxygen, Unit::mg_l};
    if (item.key() == "Temperature") field.unit = temperature_unit;
    if (!field.meaning) continue;
    // Tasmota sends an EZO circuit no temperature, salinity or pressure.
    if (name.starts_with("EZO")) field.compensated = no_compensation;
    if (!measures_water(field.meaning->quantity, name, block, item.key())) field.leave_out();
  }
}

// Whatever else the message holds, at any depth, is read only where `from` names it.
void add_other_tasmota_values(const nlohmann::json& document, const std::string& temperature_unit,
                              std::vector<Field>& fields) {
  std::set<std::string> added;
  for (const auto& field : fields) added.insert(field.path);
  for (auto& field : flatten(document)) {
    if (added.contains(field.path)) continue;
    if (field.own_name() == "Temperature") field.unit = temperature_unit;
    field.leave_out();
    fields.push_back(std::move(field));
  }
}

}  // namespace

Result<DeviceMessage> parse_tasmota(std::string_view topic, std::string_view payload) {
  const auto document = PONDWATCH_TRY(parse_structured(payload));
  auto levels = split(topic, '/');
  std::erase_if(levels, [](std::string_view level) { return level == "tele" || level == "SENSOR"; });
  DeviceMessage message{std::string(levels.empty() ? topic : levels.back())};
  const auto temperature_unit = printable(text_of(member(document, "TempUnit")));
  for (const auto& block : document.items()) {
    if (!block.value().is_object() || block.key().size() > max_path_bytes) continue;
    add_tasmota_block(block.key(), block.value(), temperature_unit, message.fields);
  }
  add_other_tasmota_values(document, temperature_unit, message.fields);
  stamp(message, member(document, "Time"));
  return message;
}

}  // namespace pondwatch::sources
