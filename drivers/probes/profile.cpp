#include "drivers/probes/profile.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "proto/base/embedded.hpp"
#include "proto/base/strings.hpp"

namespace pondwatch {

std::span<const EmbeddedFile> probe_profile_files();

namespace {

constexpr std::array<std::string_view, 6> register_type_names{"u16",      "i16",      "f32_abcd",
                                                              "f32_dcba", "f32_cdab", "f32_badc"};
constexpr int last_register = 0xFFFF;

int register_width(RegisterType type) { return type == RegisterType::u16 || type == RegisterType::i16 ? 1 : 2; }

template <class T>
T profile_requires(const Section& section, std::string_view key, std::optional<T> value) {
  if (!value) section.reject(key, "is required");
  return value.value_or(T{});
}

int required_register(const Section& section, std::string_view key) {
  return profile_requires(section, key, section.integer(key, 0, last_register));
}

Scaling read_scaling(const Section& section) {
  const Scaling scaling{section.number("scale", -1e6, 1e6).value_or(1),
                        section.number("offset", -1e6, 1e6).value_or(0)};
  if (scaling.scale == 0) section.reject("scale", "must not be 0");
  return scaling;
}

Measure read_measure(const Section& section) {
  std::vector<std::string_view> names{"do_saturation_pct", "conductivity_ms_cm"};
  std::vector<Measure> measures{saturation_measure, conductivity_measure};
  for (const auto quantity : measured_quantities) {
    names.push_back(name(quantity));
    measures.push_back({quantity});
  }
  return measures.at(profile_requires(section, "measure", section.choice("measure", names)));
}

ProfileValue read_profile_value(const Section& section, RegisterSpan span) {
  ProfileValue value;
  const int last = span.first + span.count - 1;
  value.measure = read_measure(section);
  value.type =
      static_cast<RegisterType>(profile_requires(section, "type", section.choice("type", register_type_names)));
  value.first = required_register(section, "register");
  if (value.first < span.first || value.first + register_width(value.type) - 1 > last) {
    section.reject("register", fmt::format("must lie wholly in the registers read, {} to {}", span.first, last));
  }
  value.scaling = read_scaling(section);
  value.sentinels = section.numbers("sentinels").value_or(std::vector<double>{});
  value.status_register = section.integer("status_register", span.first, last);
  value.status_mask = section.integer("status_mask", 1, 0xFFFF).value_or(0xFFFF);
  value.status_warnings = section.numbers("status_warnings").value_or(std::vector<double>{});
  value.id_register = section.integer("id_register", span.first, last);
  value.id = section.integer("id", 0, 0xFFFF).value_or(0);
  if (value.id_register.has_value() != section.has("id")) section.reject("id", "and `id_register` go together");
  value.unit_register = section.integer("unit_register", span.first, last);
  for (const auto& unit : section.tables("units")) value.units[required_register(unit, "id")] = read_scaling(unit);
  if (value.unit_register.has_value() == value.units.empty()) {
    section.reject("units", "and `unit_register` go together");
  }
  return value;
}

ProfileBlock read_profile_block(const Section& section) {
  ProfileBlock block;
  block.span.first = required_register(section, "register");
  const int most = std::min(125, last_register - block.span.first + 1);
  block.span.count = profile_requires(section, "count", section.integer("count", 1, most));
  block.span.input = section.integer("function", 3, 4) == 4;
  for (const auto& entry : section.tables("values")) block.values.push_back(read_profile_value(entry, block.span));
  if (block.values.empty()) section.reject("values", "is required");
  return block;
}

ProfileTrigger read_profile_trigger(const Section& section) {
  return {.address = required_register(section, "register"),
          .value = static_cast<std::uint16_t>(required_register(section, "value")),
          .wait = Millis{section.integer("wait_ms", 0, 10'000).value_or(0)},
          .wait_register = section.integer("wait_register", 0, last_register)};
}

double raw_register_value(RegisterType type, std::span<const std::uint16_t> words) {
  if (type == RegisterType::u16) return words[0];
  if (type == RegisterType::i16) return static_cast<std::int16_t>(words[0]);
  auto high = words[0];
  auto low = words[1];
  if (type == RegisterType::f32_dcba || type == RegisterType::f32_cdab) std::swap(high, low);
  if (type == RegisterType::f32_dcba || type == RegisterType::f32_badc) {
    high = std::rotl(high, 8);
    low = std::rotl(low, 8);
  }
  return std::bit_cast<float>(static_cast<std::uint32_t>(high) << 16 | low);
}

// 0 if all is well.
int status_of(const ProfileValue& value, RegisterSpan span, const Registers& registers) {
  if (!value.status_register) return 0;
  const auto held_in = [&](int address) { return registers.at(static_cast<std::size_t>(address - span.first)); };
  const bool swapped = value.id_register && held_in(*value.status_register) == value.id;
  return held_in(swapped ? *value.id_register : *value.status_register) & value.status_mask;
}

std::ptrdiff_t count_profile_values(const Profile& profile, Measure measure) {
  std::ptrdiff_t count = 0;
  for (const auto& block : profile.blocks) count += std::ranges::count(block.values, measure, &ProfileValue::measure);
  return count;
}

}  // namespace

bool Profile::has(Measure measure) const { return count_profile_values(*this, measure) > 0; }

bool Profile::gives(Quantity quantity) const {
  return has({quantity}) || has({.quantity = quantity, .indirect = true});
}

Result<Profile> parse_profile(std::string_view toml, const Path& file) {
  const auto root = PONDWATCH_TRY(Section::parse(toml, file));
  if (root.integer("format", 1, 1'000'000).value_or(1) > 1) {
    return bad_input("{} is a profile for a newer pondwatch", file.string());
  }
  Profile profile;
  profile.description = root.text("description").value_or("");
  profile.defaults.line = read_serial_line(root, {});
  profile.defaults.address = root.integer("address", 1, 247).value_or(1);
  profile.warm_up = std::chrono::seconds{root.integer("warm_up_s", 0, 600).value_or(0)};
  profile.wake_register = root.integer("wake_register", 0, last_register);
  profile.start_register = root.integer("start_register", 0, last_register);
  profile.compensated = read_compensation(root).instead_of(only_for_temperature);
  if (root.has("trigger")) profile.trigger = read_profile_trigger(root.table("trigger"));
  for (const auto& entry : root.tables("reads")) profile.blocks.push_back(read_profile_block(entry));
  if (profile.blocks.empty()) root.reject("reads", "is required");
  for (const auto quantity : measured_quantities) {
    if (count_profile_values(profile, {quantity}) > 1 ||
        count_profile_values(profile, {.quantity = quantity, .indirect = true}) > 1) {
      root.reject("reads", fmt::format("has {} twice", name(quantity)));
    }
  }
  PONDWATCH_TRY(root.finish());
  return profile;
}

std::vector<std::string> built_in_profiles() {
  std::vector<std::string> names;
  for (const auto& file : probe_profile_files()) names.push_back(Path(file.name).stem());
  return names;
}

Result<Profile> built_in_profile(std::string_view name) {
  const auto file = fmt::format("{}.toml", name);
  const auto text = find_embedded(probe_profile_files(), file);
  if (!text) return bad_input("unknown model \"{}\"", printable(name));
  return parse_profile(*text, file);
}

bool comes_with_warning(const ProfileValue& value, RegisterSpan span, const Registers& registers) {
  const int status = status_of(value, span, registers);
  return status != 0 && std::ranges::count(value.status_warnings, status) > 0;
}

Result<double> decode_value(const ProfileValue& value, RegisterSpan span, const Registers& registers) {
  const auto index = [&](int address) { return static_cast<std::size_t>(address - span.first); };
  if (const int status = status_of(value, span, registers);
      status != 0 && !comes_with_warning(value, span, registers)) {
    return fail("the probe reports error status {}; check its cap or sensor, and its calibration", status);
  }
  auto scaling = value.scaling;
  if (value.unit_register) {
    const int id = registers.at(index(*value.unit_register));
    const auto unit = value.units.find(id);
    if (unit == value.units.end()) return fail("the probe is set to unknown unit {}; restore its factory units", id);
    scaling = unit->second;
  }
  const double raw = raw_register_value(value.type, std::span(registers).subspan(index(value.first)));
  if (!std::isfinite(raw) || std::ranges::find(value.sentinels, raw) != value.sentinels.end()) {
    return fail("the probe sends the error value {:g}; check its sensor", raw);
  }
  return raw * scaling.scale + scaling.offset;
}

}  // namespace pondwatch
