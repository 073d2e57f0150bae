#include "drivers/probes/ezo.hpp"

#include <algorithm>

#include "proto/base/strings.hpp"
#include "proto/types/chemistry.hpp"

namespace pondwatch {
namespace {

constexpr double ezo_do_power_on_c = 20;

// What follows the command's name in an answer such as "?O,EC,S" or "?,O,%,mg", in lower case. Firmware varies.
Result<std::vector<std::string>> ezo_fields(EzoLink& link, std::string_view command) {
  const auto answer = PONDWATCH_TRY(link.ask(command));
  const auto text = lower(answer);
  std::vector<std::string> fields;
  for (const auto field : split(std::string_view(text).substr(text.starts_with('?') ? 1 : 0), ',')) {
    if (!trim(field).empty()) fields.emplace_back(trim(field) == "d.o." ? "do" : trim(field));
  }
  if (fields.size() < 2 || fields.front() != lower(command.substr(0, 1))) {
    return fail("\"{}\" is answered with \"{}\"; check the model and the circuit's settings", command,
                printable(answer, 40));
  }
  fields.erase(fields.begin());
  return fields;
}

// Reads the outputs that are enabled. `order` is how a reading lists them, which "O,?" does not follow.
Result<std::map<std::string, double>> read_ezo_outputs(EzoLink& link, std::vector<std::string> order) {
  const auto enabled = PONDWATCH_TRY(ezo_fields(link, "O,?"));
  std::erase_if(order, [&](const std::string& output) { return std::ranges::find(enabled, output) == enabled.end(); });
  return parse_ezo_reading(PONDWATCH_TRY(link.take_reading()), order);
}

Result<double> read_ezo_number(EzoLink& link) {
  const auto line = PONDWATCH_TRY(link.take_reading());
  return PONDWATCH_TRY(parse_ezo_reading(line, {"value"})).at("value");
}

Result<double> read_ezo_temperature(EzoLink& link) {
  const auto scale = PONDWATCH_TRY(ezo_fields(link, "S,?")).front();
  const double value = PONDWATCH_TRY(read_ezo_number(link));
  if (value <= -1000) return fail("the circuit reads {:g}, which means no probe; check the probe's plug", value);
  if (scale == "c") return value;
  if (scale == "f") return (value - 32) / 1.8;
  if (scale == "k") return value - 273.15;
  return fail("unknown temperature scale \"{}\"; send the circuit S,c", printable(scale, 10));
}

Result<double> read_ezo_oxygen(EzoLink& link, const Surroundings& water) {
  // The temperature last sent is still close. The power-on one would overstate oxygen by a fifth at 30 °C.
  if (!water.temperature_c && parse_finite(PONDWATCH_TRY(ezo_fields(link, "T,?")).front()) == ezo_do_power_on_c) {
    return fail("no water temperature to compensate with; check the pond's temperature probe, or set temperature_c");
  }
  if (water.salinity_ppt) PONDWATCH_TRY(link.set(fmt::format("S,{:.1f},ppt", *water.salinity_ppt)));
  PONDWATCH_TRY(link.set(fmt::format("P,{:.1f}", pressure_kpa(water.altitude_m))));
  const auto outputs = PONDWATCH_TRY(read_ezo_outputs(link, {"mg", "%"}));
  OxygenMeasurement measured;  // Fully compensated, as the circuit has just been told the water.
  if (outputs.contains("mg")) measured.mg_l = outputs.at("mg");
  if (outputs.contains("%")) measured.saturation = outputs.at("%") / 100;
  if (const auto oxygen = oxygen_in_pond(measured, water)) return *oxygen;
  return fail("the circuit gives only % saturation; send it O,mg,1");
}

Result<double> read_ezo_salinity(EzoLink& link) {
  const auto outputs = PONDWATCH_TRY(read_ezo_outputs(link, {"ec", "tds", "s", "sg"}));
  if (outputs.contains("s")) return outputs.at("s");
  if (outputs.contains("ec")) return salinity_from_conductivity(outputs.at("ec") / 1000);
  return fail("the circuit gives neither salinity nor conductivity; send it O,S,1");
}

Result<double> read_ezo_value(EzoLink& link, const EzoModel& model, const Surroundings& water) {
  const auto identity = PONDWATCH_TRY(ezo_fields(link, "i")).front();
  if (identity != model.identity) {
    return fail("the circuit says it is \"{}\", not {}; check the model and the port", printable(identity, 20),
                model.name);
  }
  if (model.circuit == EzoCircuit::temperature) return read_ezo_temperature(link);
  if (water.temperature_c) PONDWATCH_TRY(link.set(fmt::format("T,{:.2f}", *water.temperature_c)));
  if (model.circuit == EzoCircuit::oxygen) return read_ezo_oxygen(link, water);
  return model.circuit == EzoCircuit::conductivity ? read_ezo_salinity(link) : read_ezo_number(link);
}

}  // namespace

Result<std::map<std::string, double>> parse_ezo_reading(std::string_view line,
                                                        const std::vector<std::string>& outputs) {
  const auto fields = split(line, ',');
  std::map<std::string, double> values;
  for (std::size_t i = 0; i < std::min(fields.size(), outputs.size()); ++i) {
    // Circuits write plain decimals, so an exponent is a damaged digit.
    const auto value = fields[i].find_first_of("eE") == std::string_view::npos ? parse_finite(fields[i]) : std::nullopt;
    if (value) values[outputs[i]] = *value;
  }
  if (values.size() != outputs.size() || fields.size() != outputs.size()) {
    return fail("unreadable answer \"{}\" for {} enabled outputs; check the wires", printable(line, 40),
                outputs.size());
  }
  return values;
}

Result<Reading> EzoProbe::read(const Surroundings& water, Millis /*steady*/) {
  const bool was_quiet = std::exchange(quiet_, false);
  const auto link = PONDWATCH_TRY(connect_());
  if (!was_quiet) PONDWATCH_TRY(link->quieten());
  Reading reading;
  reading.values[model_.quantity] = PONDWATCH_TRY(read_ezo_value(*link, model_, water));
  if (model_.circuit == EzoCircuit::oxygen && water.salinity_guessed) reading.notes.insert(Note::salinity_guessed);
  quiet_ = true;
  return reading;
}

}  // namespace pondwatch
