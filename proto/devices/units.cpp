#include "proto/devices/units.hpp"

#include <algorithm>
#include <set>

#include "proto/base/strings.hpp"

namespace pondwatch::sources {
namespace {

constexpr auto unit_spellings = std::to_array<std::pair<std::string_view, Unit>>({{"c", Unit::celsius},
                                                                                  {"°c", Unit::celsius},
                                                                                  {"℃", Unit::celsius},
                                                                                  {"cel", Unit::celsius},
                                                                                  {"degc", Unit::celsius},
                                                                                  {"celsius", Unit::celsius},
                                                                                  {"f", Unit::fahrenheit},
                                                                                  {"°f", Unit::fahrenheit},
                                                                                  {"degf", Unit::fahrenheit},
                                                                                  {"fahrenheit", Unit::fahrenheit},
                                                                                  {"k", Unit::kelvin},
                                                                                  {"kelvin", Unit::kelvin},
                                                                                  {"mg/l", Unit::mg_l},
                                                                                  {"mgl", Unit::mg_l},
                                                                                  {"mg", Unit::mg_l},
                                                                                  {"ppm", Unit::mg_l},
                                                                                  {"g/m3", Unit::mg_l},
                                                                                  {"ug/l", Unit::ug_l},
                                                                                  {"µg/l", Unit::ug_l},
                                                                                  {"ugl", Unit::ug_l},
                                                                                  {"ppb", Unit::ug_l},
                                                                                  {"g/l", Unit::g_l},
                                                                                  {"ppt", Unit::g_l},
                                                                                  {"psu", Unit::g_l},
                                                                                  {"‰", Unit::g_l},
                                                                                  {"/1000", Unit::g_l},
                                                                                  {"kg/m3", Unit::g_l},
                                                                                  {"%", Unit::percent},
                                                                                  {"%sat", Unit::percent},
                                                                                  {"/100", Unit::percent},
                                                                                  {"pct", Unit::percent},
                                                                                  {"percent", Unit::percent},
                                                                                  {"percentage", Unit::percent},
                                                                                  {"sat", Unit::percent},
                                                                                  {"saturation", Unit::percent},
                                                                                  {"/", Unit::fraction},
                                                                                  {"fraction", Unit::fraction},
                                                                                  {"ph", Unit::ph}});

// Plain "ammonia" is missing on purpose: it may be the un-ionised part, or the gas.
constexpr auto quantity_words =
    std::to_array<std::pair<std::string_view, Quantity>>({{"temperature", Quantity::temperature},
                                                          {"temp", Quantity::temperature},
                                                          {"oxygen", Quantity::oxygen},
                                                          {"do", Quantity::oxygen},
                                                          {"o2", Quantity::oxygen},
                                                          {"ph", Quantity::ph},
                                                          {"salinity", Quantity::salinity},
                                                          {"tan", Quantity::total_ammonia},
                                                          {"totalammonia", Quantity::total_ammonia}});

// "disolved" is how Tasmota spells it.
constexpr auto neutral_words = std::to_array<std::string_view>(
    {"water",     "pond",     "tank",          "pool", "aquarium", "shrimp",   "fish",        "probe",        "sensor",
     "sensors",   "value",    "values",        "data", "reading",  "readings", "measurement", "measurements", "level",
     "dissolved", "disolved", "concentration", "ezo",  "atlas",    "rtd",      "ds18b20",     "ds18x20"});

bool unit_suits(Quantity quantity, Unit unit) {
  switch (quantity) {
    case Quantity::temperature:
      return unit <= Unit::kelvin;
    case Quantity::oxygen:
      return unit >= Unit::mg_l && unit <= Unit::fraction;
    case Quantity::ph:
      return unit == Unit::ph;
    default:
      return unit >= Unit::mg_l && unit <= Unit::g_l;
  }
}

bool is_name_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || letter == '%' || static_cast<unsigned char>(letter) > 127;
}

// Lower case without separators, so that "water_temp", "WaterTemp" and "water-temp" read alike.
std::string squeeze_name(std::string_view name) {
  auto text = lower(name);
  std::erase_if(text, [](char letter) { return !is_name_letter(letter) && (letter < '0' || letter > '9'); });
  return text;
}

// The longest known word that `text` starts with; empty if there is none.
std::string_view leading_word(std::string_view text) {
  std::string_view longest;
  const auto consider = [&](std::string_view word) {
    if (word.size() > longest.size() && text.starts_with(word)) longest = word;
  };
  for (const auto& entry : quantity_words) consider(entry.first);
  for (const auto& entry : unit_spellings) consider(entry.first);
  for (const auto word : neutral_words) consider(word);
  return longest;
}

}  // namespace

std::optional<Unit> parse_unit(Quantity quantity, std::string_view text) {
  auto spelling = lower(text);
  std::erase(spelling, ' ');
  const auto* found = std::ranges::find(unit_spellings, spelling, &std::pair<std::string_view, Unit>::first);
  if (found == unit_spellings.end() || !unit_suits(quantity, found->second)) return std::nullopt;
  return found->second;
}

std::string_view unit_choices(Quantity quantity) {
  constexpr std::array<std::string_view, all_quantities.size()> choices{
      "C, F or K", "mg/L, ug/L, % or fraction", "pH", "ppt or ppm", "mg/L or ug/L", "mg/L or ug/L"};
  return choices.at(static_cast<std::size_t>(quantity));
}

double to_standard(Quantity quantity, Unit unit, double value) {
  const double mg_l_per_standard = quantity == Quantity::salinity ? 1000 : 1;
  switch (unit) {
    case Unit::fahrenheit:
      return (value - 32) / 1.8;
    case Unit::kelvin:
      return value - 273.15;
    case Unit::mg_l:
      return value / mg_l_per_standard;
    case Unit::ug_l:
      return value / 1000 / mg_l_per_standard;
    case Unit::g_l:
      return value * (1000 / mg_l_per_standard);
    case Unit::percent:
      return value / 100;
    default:
      return value;
  }
}

std::optional<Meaning> recognise(std::string_view field_name) {
  constexpr std::size_t longest_name = 100;
  if (field_name.size() > longest_name) return std::nullopt;
  const auto squeezed = squeeze_name(field_name);
  std::set<Quantity> named;
  std::vector<std::string_view> unit_words;
  for (std::string_view rest = squeezed; !rest.empty();) {
    const auto word = leading_word(rest);
    if (word.empty() && is_name_letter(rest.front())) return std::nullopt;
    rest.remove_prefix(std::max<std::size_t>(word.size(), 1));
    // DO1 and DO2 are a controller's digital outputs.
    if (word == "do" && !rest.empty() && !is_name_letter(rest.front())) return std::nullopt;
    const auto* quantity = std::ranges::find(quantity_words, word, &std::pair<std::string_view, Quantity>::first);
    if (quantity != quantity_words.end()) {
      named.insert(quantity->second);
    } else if (!word.empty() && std::ranges::find(neutral_words, word) == neutral_words.end()) {
      unit_words.push_back(word);
    }
  }
  // Temperature sorts first, so "do_temp" is one; "do_ph" is nothing.
  if (named.empty() || (named.size() > 1 && !named.contains(Quantity::temperature))) return std::nullopt;
  Meaning meaning{*named.begin(), std::nullopt, named.size() > 1};
  for (const auto word : unit_words) {
    const auto unit = parse_unit(meaning.quantity, word);
    if (!unit || (meaning.unit && meaning.unit != unit)) return std::nullopt;
    meaning.unit = unit;
  }
  return meaning;
}

}  // namespace pondwatch::sources
