#include <algorithm>
#include <cmath>
#include <tuple>

#include "service/workbench/tables/heading.hpp"
#include "service/workbench/tables/log_columns.hpp"

namespace pondwatch {
namespace {

using Numbers = std::vector<std::optional<double>>;

bool names_temperature(const Heading& heading) {
  if (heading.has({"temperature", "temp", "tem", "tmp", "tempc", "tempf", "wtemp", "wtmp", "watertemp",
                   "watertemperature", "temperatura", "temperatur", "suhu", "水温", "水溫", "温度", "溫度"}))
    return true;
  // A unit can be the whole name, but "Conductivity at 25 °C" is no temperature.
  const auto key = name_key(heading.text());
  if (heading.text().starts_with("°") || key.starts_with("degc") || key.starts_with("degf"))
    return heading.has({"c", "f", "degc", "degf"});
  return is_one_of(key, {"t", "tw"}) ||
         (heading.has({"t", "tw", "wt", "water"}) && heading.has({"c", "f"}) && heading.leading_words() <= 3 &&
          !heading.has({"cm", "25"})) ||
         (heading.has({"t"}) && heading.has({"water"}));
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

bool names_oxygen(const Heading& heading) {
  return heading.has({"odo", "rdo", "ldo", "hdo", "domg", "domgl", "doxy", "oxygen", "oxy", "dissolvedoxygen", "d.o",
                      "oxigeno", "oxígeno", "oxigênio", "sauerstoff", "溶氧", "溶解氧", "含氧"}) ||
         (heading.has({"do"}) && !has_do_as_preposition(heading)) || (heading.has({"o"}) && heading.has({"o2", "o₂"}));
}

bool says_mg_l(const Heading& heading) { return heading.has({"mg", "mgl", "domg", "domgl", "ppm", "毫克"}); }

bool says_fahrenheit(const Heading& heading) {
  return heading.has({"°f", "degf", "tempf", "fahrenheit", "华氏", "華氏"}) ||
         (heading.has({"f"}) && !heading.has({"c"}));
}

// Oxygen as a share of saturation, a pressure or a molar amount.
bool says_other_oxygen_unit(const Heading& heading) {
  return heading.has({"%",    "sat",  "saturation", "satur", "pct",     "percent", "perc", "饱和",
                      "飽和", "torr", "mol",        "umol",  "mmol",    "µm",      "μm",   "ppb",
                      "ug",   "µg",   "μg",         "ml/l",  "partial", "hpa",     "kpa",  "mbar"});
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
  switch (quantity) {
    case Quantity::oxygen:
      return names_oxygen(heading) && !heading.has({"demand"}) && !is_out_of_water(heading);
    case Quantity::ph:
      return heading.has({"ph", "phvalue", "waterph", "酸碱", "酸鹼"}) || name_key(heading.text()) == "ph";
    case Quantity::salinity:
      return heading.has({"sal", "salinity", "salinidad", "盐度", "鹽度"}) && !says_mg_l(heading) &&
             !heading.has({"cm", "%"});
    case Quantity::total_ammonia:
      // "Ammonia" alone may be the un-ionised part.
      return (heading.has({"tan", "氨氮"}) || (heading.has({"total"}) && heading.has({"ammonia"}))) &&
             !heading.has({"mol", "umol", "ug", "µg"});
    default:
      return false;
  }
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
  const bool other_probe =
      temperature && (names_oxygen(heading) || heading.has({"ph", "ec", "cond", "conductivity", "电导", "電導"}));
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
    if (quantity == Quantity::oxygen && says_other_oxygen_unit(heading)) {
      other_unit = column;
    } else {
      candidates.push_back(column);
    }
  }
  if (candidates.empty()) {
    if (other_unit) {
      description.push_back(fmt::format("passed over: {}, which is not in mg/L", describe_column(table, *other_unit)));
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
  if (quantity <= Quantity::ph) return bad_input("{}: {}", table.source(), problem);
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
  if (quantity == Quantity::oxygen && (says_other_oxygen_unit(heading) || typical > (says_mg_l(heading) ? 45 : 25))) {
    return bad_input(
        "{}: {} looks like % saturation or another unit, not mg/L. Choose another column with --column "
        "do_mg_l=NAME, or none with --column do_mg_l=",
        table.source(), describe_column(table, column));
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
  const bool fahrenheit = quantity == Quantity::temperature && says_fahrenheit(Heading(table.heading(*column)));
  for (auto& value : values) {
    // No pond is at 0 °F: that is a device's reset, and has to stay recognisable as one.
    if (fahrenheit && value && *value != 0) value = std::round((*value - 32) / 1.8 * 1e4) / 1e4;
  }
  PONDWATCH_TRY(check_unit(table, *column, quantity, values));
  description.push_back(fmt::format("{}: {}{}", name(quantity), describe_column(table, *column),
                                    fahrenheit ? ", converted from °F" : ""));
  return values;
}

}  // namespace pondwatch
