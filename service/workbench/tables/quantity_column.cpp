#include <algorithm>
#include <cmath>
#include <tuple>

#include "proto/base/strings.hpp"
#include "proto/devices/units.hpp"
#include "service/workbench/tables/heading.hpp"
#include "service/workbench/tables/log_columns.hpp"

namespace pondwatch {
namespace {

using Numbers = std::vector<std::optional<double>>;

using sources::Unit;

// A formula has to start a word, or NO2 would be oxygen.
bool has_term(const Heading& heading, std::string_view term) {
  const bool formula = std::ranges::any_of(term, is_ascii_digit) || term.find("₂") != term.npos;
  if (!formula) return heading.has({term});
  const auto& text = heading.text();
  for (auto at = text.find(term); at != text.npos; at = text.find(term, at + 1)) {
    if (at == 0 || !is_ascii_letter(text[at - 1])) return true;
  }
  return false;
}

// The words of a phrase may come in any order, as in "Ammonia, total".
bool has_phrase(const Heading& heading, std::string_view phrase) {
  return !phrase.empty() && std::ranges::all_of(split(phrase, ' '), [&](auto term) { return has_term(heading, term); });
}

// `list` is one of those in the table of quantities.
bool has_any_of(const Heading& heading, std::string_view list) {
  return std::ranges::any_of(split(list, ','), [&](auto phrase) { return has_phrase(heading, phrase); });
}

// A lone letter says too little: the F of "F_Temp" is a flag.
bool says_unit(const Heading& heading, Unit unit) {
  return std::ranges::any_of(split(sources::spellings(unit), ','), [&](std::string_view spelling) {
    const bool lone_letter = spelling.size() == 1 && is_ascii_letter(spelling.front());
    return !lone_letter && has_term(heading, spelling);
  });
}

// In "Nível do tanque", "do" is a Portuguese word.
bool has_do_as_preposition(const Heading& heading) {
  const auto& words = heading.words();
  for (std::size_t i = 1; i + 1 < heading.leading_words(); ++i) {
    if (words[i] != "do" || !is_ascii_letter(words[i + 1].front())) continue;
    return !is_one_of(words[i + 1],
                      {"mg", "mgl", "ppm", "conc", "concentration", "value", "level", "avg", "mean", "sat"});
  }
  return false;
}

bool has_alias(const Heading& heading, Quantity quantity) {
  const auto& row = facts(quantity);
  const auto matches = [&](std::string_view alias) {
    return has_phrase(heading, alias) && (alias != "do" || !has_do_as_preposition(heading));
  };
  return std::ranges::any_of(split(row.aliases, ','), matches) || has_any_of(heading, row.column_aliases) ||
         name_key(heading.text()) == name_key(row.name);
}

bool names_temperature(const Heading& heading) {
  if (has_alias(heading, Quantity::temperature)) return true;
  // A unit can be the whole name, but "Conductivity at 25 °C" is no temperature.
  const auto key = name_key(heading.text());
  if (heading.text().starts_with("°") || key.starts_with("degc") || key.starts_with("degf"))
    return heading.has({"c", "f", "degc", "degf"});
  return is_one_of(key, {"t", "tw"}) ||
         (heading.has({"t", "tw", "wt", "water"}) && heading.has({"c", "f"}) && heading.leading_words() <= 3 &&
          !heading.has({"cm", "25"})) ||
         (heading.has({"t"}) && heading.has({"water"}));
}

bool says_mg_l(const Heading& heading) { return says_unit(heading, Unit::mg_l) || heading.has({"domg", "domgl"}); }

bool says_fahrenheit(const Heading& heading) {
  return says_unit(heading, Unit::fahrenheit) || heading.has({"tempf"}) || (heading.has({"f"}) && !heading.has({"c"}));
}

// "mg/L", or "mg/L as N".
std::string unit_with_basis(Quantity quantity) {
  const auto& row = facts(quantity);
  return row.basis.name.empty() ? std::string(row.unit) : fmt::format("{} as {}", row.unit, row.basis.name);
}

// Whether a concentration is stated in a way that would be misread: in another unit, or by another weight.
bool says_other_unit(const Heading& heading, Quantity quantity) {
  const auto ours = sources::standard_unit(quantity);
  if (ours == Unit::g_l) return says_mg_l(heading) || heading.has({"%"});
  if (ours != Unit::mg_l) return false;
  const auto& basis = facts(quantity).basis;
  return says_unit(heading, Unit::ug_l) || says_unit(heading, Unit::percent) || says_unit(heading, Unit::other) ||
         (has_any_of(heading, basis.others) && !has_any_of(heading, basis.words));
}

// About a measurement rather than the measurement.
bool is_side_column(const Heading& heading) {
  return heading.text().starts_with("f_") ||
         heading.has({"flag", "flags", "qc",       "qa",        "qf",    "quality",     "status", "alarm",
                      "min",  "max",   "minimum",  "maximum",   "std",   "sd",          "stdev",  "mv",
                      "volt", "volts", "voltage",  "adc",       "cal",   "calibration", "offset", "slope",
                      "gain", "phase", "setpoint", "threshold", "limit", "count",       "error",  "unit",
                      "time", "date",  "forecast", "predicted", "状态",  "狀態",        "报警",   "最大",
                      "最小", "最高",  "最低",     "电压",      "電壓"});
}

bool is_out_of_water(const Heading& heading) {
  // PTemp is a Campbell logger's wiring panel.
  return heading.text().starts_with("ptemp") ||
         heading.has({"air",     "ambient", "mcu",    "cpu",  "board",     "pcb",     "chip",    "internal", "battery",
                      "batt",    "panel",   "box",    "case", "enclosure", "housing", "dew",     "room",     "soil",
                      "outdoor", "outside", "indoor", "baro", "rtc",       "dht",     "weather", "aire",     "ar",
                      "气温",    "氣溫",    "空气",   "空氣", "环境",      "環境",    "室温",    "室内",     "主板"});
}

bool names_quantity(const Heading& heading, Quantity quantity) {
  if (is_side_column(heading)) return false;
  if (quantity == Quantity::temperature) return names_temperature(heading) && !is_out_of_water(heading);
  // "pH水溫" is the pH probe's thermometer, but "pH (25 °C)" is a pH.
  if (names_temperature(Heading(heading.text().substr(0, heading.text().find('('))))) return false;
  if (quantity == Quantity::oxygen && is_out_of_water(heading)) return false;
  return has_alias(heading, quantity) && !has_any_of(heading, facts(quantity).look_alikes);
}

// A weather station's thermometer stands next to its hygrometer.
bool is_beside_humidity(const Table& table, std::size_t column) {
  const auto humid = [&](std::size_t other) {
    return other < table.columns() &&
           Heading(table.heading(other)).has({"humidity", "humi", "hum", "rh", "湿度", "濕度"});
  };
  return humid(column - 1) || humid(column + 1);
}

bool has_any_cell(const Table& table, std::size_t column) {
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (!is_blank_cell(table.cell(row, column))) return true;
  }
  return false;
}

// Compared in order. Columns that tie are ambiguous.
auto column_merit(const Table& table, std::size_t column, Quantity quantity) {
  const Heading heading(table.heading(column));
  const bool temperature = quantity == Quantity::temperature;
  const bool other_probe = temperature && (has_alias(heading, Quantity::oxygen) ||
                                           heading.has({"ph", "ec", "cond", "conductivity", "电导", "電導"}));
  return std::tuple(name_key(table.names()[column]) == name_key(name(quantity)), has_any_cell(table, column),
                    !other_probe,
                    temperature ? heading.has({"water", "watertemp", "watertemperature", "wtemp", "wtmp", "pond", "水"})
                                : says_mg_l(heading),
                    !temperature || !is_beside_humidity(table, column), !temperature || !says_fahrenheit(heading),
                    !heading.has({"raw", "uncorrected"}));
}

Result<std::optional<std::size_t>> guess_quantity_column(const Table& table, const NamedColumns& named,
                                                         Quantity quantity, std::vector<std::string>& description) {
  std::vector<std::size_t> candidates;
  std::optional<std::size_t> other_unit;
  for (std::size_t column = 0; column < table.columns(); ++column) {
    const Heading heading(table.heading(column));
    const bool taken = std::ranges::any_of(named, [&](const auto& entry) { return entry.second == column; });
    if (taken || !names_quantity(heading, quantity)) continue;
    if (says_other_unit(heading, quantity)) {
      other_unit = column;
    } else {
      candidates.push_back(column);
    }
  }
  if (candidates.empty()) {
    if (other_unit) {
      description.push_back(fmt::format("passed over: {}, which is not in {}", describe_column(table, *other_unit),
                                        unit_with_basis(quantity)));
    }
    return std::nullopt;
  }
  const auto merit = [&](std::size_t column) { return column_merit(table, column, quantity); };
  const auto best = std::ranges::max(candidates, {}, merit);
  const auto best_merit = merit(best);
  const auto rival =
      std::ranges::find_if(candidates, [&](auto other) { return other != best && merit(other) == best_merit; });
  if (rival == candidates.end() || !has_any_cell(table, best)) return best;
  const auto problem =
      fmt::format("{} is ambiguous: it could be {} or {}. Choose with --column {}=NAME", name(quantity),
                  describe_column(table, best), describe_column(table, *rival), name(quantity));
  if (!facts(quantity).changes_slowly) return bad_input("{}: {}", table.source(), problem);
  description.push_back(problem);
  return std::nullopt;
}

// The median, without zeros and error codes. 0 if there are too few values to tell.
double typical_value(const Numbers& values) {
  std::vector<double> usable;
  for (const auto& value : values) {
    if (value && *value > 0 && *value < 500 && *value != 85) usable.push_back(*value);
  }
  if (usable.size() < 2) return 0;
  const auto middle = usable.begin() + static_cast<std::ptrdiff_t>((usable.size() - 1) / 2);
  std::ranges::nth_element(usable, middle);
  return *middle;
}

Result<> check_unit(const Table& table, std::size_t column, Quantity quantity, const Numbers& values) {
  const Heading heading(table.heading(column));
  const double typical = typical_value(values);
  if (quantity == Quantity::oxygen &&
      (says_other_unit(heading, quantity) || typical > (says_mg_l(heading) ? 45 : 25))) {
    return bad_input(
        "{}: {} looks like % saturation or another unit, not mg/L. Choose another column with --column "
        "do_mg_l=NAME, or none with --column do_mg_l=",
        table.source(), describe_column(table, column));
  }
  if (says_other_unit(heading, quantity)) {
    return bad_input(
        "{0}: {1} is not in {2}, going by its name. Convert it and call it {3}, or leave it out with --column {3}=",
        table.source(), describe_column(table, column), unit_with_basis(quantity), name(quantity));
  }
  if (quantity == Quantity::temperature && typical > 50 && !heading.has({"c", "degc", "tempc"})) {
    return bad_input("{}: {} is around {:.0f}, too warm for °C. If it is in Fahrenheit, add (°F) to its name",
                     table.source(), describe_column(table, column), typical);
  }
  return {};
}

}  // namespace

Result<Numbers> read_quantity(const Table& table, const NamedColumns& named, Quantity quantity,
                              std::vector<std::string>& description) {
  const auto given = named.find(name(quantity));
  const auto column =
      given != named.end() ? given->second : PONDWATCH_TRY(guess_quantity_column(table, named, quantity, description));
  if (!column) return Numbers();
  auto values = PONDWATCH_TRY(table.numbers(*column));
  const Heading heading(table.heading(*column));
  const bool fahrenheit = quantity == Quantity::temperature && says_fahrenheit(heading);
  for (auto& value : values) {
    // No pond is at 0 °F: that is a device's reset, and has to stay recognisable as one.
    if (fahrenheit && value && *value != 0) value = std::round((*value - 32) / 1.8 * 1e4) / 1e4;
  }
  PONDWATCH_TRY(check_unit(table, *column, quantity, values));
  auto& line = description.emplace_back(fmt::format("{}: {}", name(quantity), describe_column(table, *column)));
  if (fahrenheit) line += ", converted from °F";
  const auto& basis = facts(quantity).basis;
  if (!basis.name.empty() && !has_any_of(heading, basis.words) && heading.text() != name(quantity)) {
    line += fmt::format(", taken to be in {}", unit_with_basis(quantity));
  }
  return values;
}

}  // namespace pondwatch
