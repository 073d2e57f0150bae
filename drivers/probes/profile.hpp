#pragma once

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "drivers/transport/modbus.hpp"
#include "proto/devices/oxygen.hpp"
#include "proto/types/quantity.hpp"

namespace pondwatch {

// What a register holds: a quantity, or something that has to be converted into it.
struct Measure {
  Quantity quantity = Quantity::temperature;
  bool indirect = false;
  bool operator==(const Measure&) const = default;
  bool operator<(const Measure& other) const {
    return std::pair(quantity, indirect) < std::pair(other.quantity, other.indirect);
  }
};
inline constexpr Measure saturation_measure{Quantity::oxygen, true};
inline constexpr Measure conductivity_measure{Quantity::salinity, true};

// Letters give the order of bytes on the wire, from A for the most significant.
enum class RegisterType : std::uint8_t { u16, i16, f32_abcd, f32_dcba, f32_cdab, f32_badc };

struct Scaling {
  double scale = 1;
  double offset = 0;  // Added after scaling.
};

// One number in a reply. Registers are wire addresses within its block.
struct ProfileValue {
  Measure measure;
  int first = 0;
  RegisterType type = RegisterType::u16;
  Scaling scaling;
  std::vector<double> sentinels;       // Unscaled values that mean failure.
  std::optional<int> status_register;  // Good if none of the bits in `status_mask` is set.
  int status_mask = 0xFFFF;
  std::vector<double> status_warnings;  // Statuses with which the value still counts.
  // A register that holds the constant `id`. In some models it has changed places with the status.
  std::optional<int> id_register;
  int id = 0;
  std::optional<int> unit_register;  // Selects from `units`, in place of `scaling`.
  std::map<int, Scaling> units;
};

// One request.
struct ProfileBlock {
  RegisterSpan span;
  std::vector<ProfileValue> values;
};

// A write that starts each measurement.
struct ProfileTrigger {
  int address = 0;
  std::uint16_t value = 0;
  Millis wait{};
  std::optional<int> wait_register;  // Where the probe states its own wait, in milliseconds.
};

// How to read one model of Modbus probe.
struct Profile {
  std::string description;
  Device defaults;                    // The factory's line settings and address.
  Millis warm_up{};                   // After power returns, or it is started.
  std::optional<int> wake_register;   // Reading it starts a probe that is idle. The reply means nothing.
  std::optional<int> start_register;  // An empty write to it starts a probe that never measures unasked.
  std::optional<ProfileTrigger> trigger;
  std::vector<ProfileBlock> blocks;
  Compensation compensated = only_for_temperature;  // Its mg/L, as it leaves the factory.

  [[nodiscard]] bool has(Measure measure) const;
  [[nodiscard]] bool gives(Quantity quantity) const;
};

// `file` names the text in messages.
Result<Profile> parse_profile(std::string_view toml, const Path& file);

std::vector<std::string> built_in_profiles();
Result<Profile> built_in_profile(std::string_view name);

// The value in its measure's unit, or why the probe disowns it. `registers` is the whole block's reply.
Result<double> decode_value(const ProfileValue& value, RegisterSpan span, const Registers& registers);
// Whether the probe stands by the value, but asks for service.
bool comes_with_warning(const ProfileValue& value, RegisterSpan span, const Registers& registers);

}  // namespace pondwatch
