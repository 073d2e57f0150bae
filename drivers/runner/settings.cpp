#include "drivers/runner/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "proto/base/strings.hpp"
#include "proto/devices/oxygen.hpp"
#include "proto/types/reading.hpp"

namespace pondwatch {
namespace {

constexpr std::string_view ds18b20_model = "ds18b20";
using ProfileCache = std::map<std::string, std::shared_ptr<const Profile>>;

Result<Profile> load_probe_profile(const std::string& model, const Path& folder) {
  if (model.ends_with(".toml")) {
    return parse_profile(PONDWATCH_TRY(read_text_file(folder / model, 64 << 10)), folder / model);
  }
  return built_in_profile(model).map_error([&](const Error& error) {
    auto names = built_in_profiles();
    for (const auto& ezo : ezo_models) names.emplace_back(ezo.name);
    names.emplace_back(ds18b20_model);
    return Error{fmt::format("{}; the nearest is \"{}\". Use a profile file ending in .toml, or one of: {}",
                             error.message, nearest(model, names), fmt::join(names, ", "))};
  });
}

// Sets `model`, and `device` to the model's factory settings.
void choose_probe_model(const Section& entry, const std::string& model, ProfileCache& profiles, ProbeSettings& probe) {
  const auto serial = entry.text("serial");
  if (model == ds18b20_model) {
    probe.model = Ds18b20Model{lower(serial.value_or(""))};
    probe.device.port.file = "/sys/bus/w1/devices";
    return;
  }
  if (serial) entry.reject("serial", "is only for a ds18b20");
  if (const auto* ezo = std::ranges::find(ezo_models, model, &EzoModel::name); ezo != ezo_models.end()) {
    probe.model = *ezo;
    probe.device.address = ezo->i2c_address;
    return;
  }
  auto& profile = profiles[model];
  if (!profile) {
    const auto loaded = load_probe_profile(model, entry.folder());
    if (!loaded) entry.reject("model", loaded.error().message);
    profile = std::make_shared<const Profile>(loaded.value_or(Profile{}));
  }
  probe.model = profile;
  probe.device = profile->defaults;
}

bool speaks_modbus(const ProbeSettings& probe) {
  return std::holds_alternative<std::shared_ptr<const Profile>>(probe.model);
}

// What tells a probe from others on its port.
std::string place_on_bus(const ProbeSettings& probe) {
  if (const auto* ds18b20 = std::get_if<Ds18b20Model>(&probe.model)) return ds18b20->serial;
  return speaks_modbus(probe) || probe.device.port.i2c() ? std::to_string(probe.device.address) : "";
}

ProbeSettings read_probe(const Section& entry, const FarmSettings& farm, ProfileCache& profiles) {
  ProbeSettings probe;
  probe.pond = read_pond_id(entry, farm);
  const auto model = entry.required_text("model");
  choose_probe_model(entry, model, profiles, probe);
  probe.device = read_device(entry, probe.device);
  if (speaks_modbus(probe) ? probe.device.port.i2c() : probe.device.port.tcp()) {
    entry.reject("port", fmt::format("is not a kind of port that {} can use", printable(model)));
  }
  const auto place = place_on_bus(probe);
  probe.sensor = entry.text("sensor").value_or(Path(model).stem().string() + (place.empty() ? "" : "-" + place));
  probe.interval = Millis{std::lround(entry.number("interval_s", 0.01, 900).value_or(10) * 1000)};
  probe.compensated = read_compensation(entry);
  if (probe.compensated.any() && !speaks_modbus(probe)) {
    entry.reject(entry.has("compensated") ? "compensated" : "compensated_for", "is only for Modbus oxygen probes");
  }
  probe.temperature_c = entry.number("temperature_c", 0, 45);
  return probe;
}

}  // namespace

bool ProbeSettings::gives(Quantity quantity) const {
  if (const auto* profile = std::get_if<std::shared_ptr<const Profile>>(&model)) return (*profile)->gives(quantity);
  if (const auto* ezo = std::get_if<EzoModel>(&model)) return ezo->quantity == quantity;
  return quantity == Quantity::temperature;
}

bool ProbeSettings::uses(Quantity quantity) const {
  if (gives(quantity)) return false;
  if (quantity == Quantity::salinity) return gives(Quantity::oxygen);
  return quantity == Quantity::temperature && (gives(Quantity::oxygen) || std::holds_alternative<EzoModel>(model));
}

bool ProbeSettings::needs_salinity() const {
  const auto* profile = std::get_if<std::shared_ptr<const Profile>>(&model);
  const bool gives_own_mg_l = profile != nullptr && (*profile)->has({Quantity::oxygen});
  return gives(Quantity::oxygen) && !(gives_own_mg_l && compensated.instead_of((*profile)->compensated).salinity);
}

DriverSettings read_driver_settings(const Section& root, const FarmSettings& farm) {
  DriverSettings settings;
  const auto section = root.table("drivers");
  if (const auto size = section.integer("spool_mb", 1, 4096)) settings.spool_bytes = std::uintmax_t{1 << 20} * *size;
  if (const auto wait = section.integer("resend_s", 1, 600)) settings.resend_after = std::chrono::seconds{*wait};

  ProfileCache profiles;
  std::set<std::pair<std::string, std::string>> names;
  for (const auto& entry : root.tables("probes")) {
    auto probe = read_probe(entry, farm, profiles);
    if (!entry.has("sensor") && names.contains({probe.pond, probe.sensor})) {
      const auto port = Path(probe.device.port.name()).filename().string();
      probe.sensor += "@" + port.substr(port.size() - std::min<std::size_t>(port.size(), 24));
    }
    if (!valid_id(probe.sensor) || probe.sensor.starts_with(hand_sensor)) {
      entry.reject("sensor",
                   "must be 1 to 64 bytes without /, + or #, and not start with \"hand\", which marks hand readings");
    }
    if (!names.emplace(probe.pond, probe.sensor).second) entry.reject("sensor", "names another probe of this pond");
    settings.probes.push_back(std::move(probe));
  }
  return settings;
}

std::string salinity_request(const PondSettings& pond) {
  const double assumed_ppt = usual_salinity(pond).for_oxygen();
  const auto consequence = assumed_ppt > 0 ? fmt::format("{:g} ppt, which reads too low in fresher water", assumed_ppt)
                                           : "fresh water, which reads too high in salt water";
  return fmt::format(
      "Pond {} has no salinity_ppt, so its oxygen is worked out for {}. How salty is it? Set salinity_ppt under "
      "its [[ponds]] or under [farm]: 0 for fresh water, about 35 for the sea.",
      pond.id, consequence);
}

std::map<std::string_view, PondProbes> probes_by_pond(const DriverSettings& settings) {
  std::map<std::string_view, PondProbes> probes;
  for (const auto& probe : settings.probes) probes[probe.pond].push_back(&probe);
  return probes;
}

bool probes_lack_salinity(const PondProbes& probes, const PondSettings& pond) {
  bool needed = false;
  for (const auto* probe : probes) {
    if (probe->gives(Quantity::salinity)) return false;
    needed = needed || probe->needs_salinity();
  }
  return needed && !pond.salinity_ppt;
}

std::vector<std::string> driver_warnings(const DriverSettings& settings, const FarmSettings& farm) {
  std::vector<std::string> warnings;
  auto probes = probes_by_pond(settings);
  for (const auto& pond : farm.ponds()) {
    if (probes_lack_salinity(probes[pond.id], pond)) warnings.push_back(salinity_request(pond));
  }
  std::map<std::pair<std::string, std::string>, const ProbeSettings*> places;
  for (const auto& probe : settings.probes) {
    const auto [earlier, added] = places.emplace(std::pair(probe.device.port.name(), place_on_bus(probe)), &probe);
    if (!added) {
      warnings.push_back(fmt::format("{} of pond {} and {} of pond {} are one device on {}. Check their addresses.",
                                     earlier->second->sensor, earlier->second->pond, probe.sensor, probe.pond,
                                     probe.device.port.name()));
    }
  }
  return warnings;
}

}  // namespace pondwatch
