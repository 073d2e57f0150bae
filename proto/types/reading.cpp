#include "proto/types/reading.hpp"

#include <cmath>

#include "proto/base/strings.hpp"

namespace pondwatch {
namespace {

constexpr std::array<std::string_view, all_notes.size()> note_names{"salinity_guessed", "temperature_guessed",
                                                                    "needs_service"};
constexpr std::array<std::string_view, all_notes.size()> note_explanations{
    "the salinity is unknown, so oxygen is worked out for salt water and may read low; set salinity_ppt",
    "the temperature is unknown, so oxygen is worked out for warm water and may read low; add a thermometer",
    "the probe gives a warning with its values; service it: check its cap and calibrate it"};

}  // namespace

std::string_view name(Note note) { return note_names.at(static_cast<std::size_t>(note)); }
std::optional<Note> parse_note(std::string_view text) { return parse_enum<Note>(note_names, text); }
std::string_view explanation(Note note) { return note_explanations.at(static_cast<std::size_t>(note)); }

void screen(Reading& reading) {
  // A device that resets may leave another quantity's old value in place, but no pond is at 0 °C with no oxygen.
  const bool reset = all_zero(reading.values) ||
                     (reading.values[Quantity::temperature] == 0.0 && reading.values[Quantity::oxygen] == 0.0);
  for (const auto quantity : all_quantities) {
    auto& value = reading.values[quantity];
    const bool zeroed = reset && value == 0.0;
    if (!value || (!zeroed && possible(quantity, *value))) continue;
    reading.faults.push_back({quantity, zeroed ? "reset to 0" : fmt::format("impossible value {:g}", *value),
                              std::isfinite(*value) ? value : std::nullopt});
    value.reset();
  }
}

}  // namespace pondwatch
