#include "service/workbench/tables/feed_columns.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "proto/base/strings.hpp"
#include "service/workbench/tables/heading.hpp"

namespace pondwatch {
namespace {

struct MassUnit {
  std::string_view name;
  double grams;
  std::string_view spellings;
};

// Where one spelling holds another, the longer comes first.
constexpr auto mass_units =
    std::to_array<MassUnit>({{"kilograms", 1000, "kg,kgs,kilo,kilos,kilogram,kilograms,千克,公斤"},
                             {"milligrams", 0.001, "mg,毫克"},
                             {"grams", 1, "g,gr,gm,gram,grams,gramos,克"},
                             {"pounds", 453.59237, "lb,lbs,pounds,libras"},
                             {"jin of 500 g", 500, "斤"},
                             {"tonnes", 1e6, "t,tonne,tonnes,吨"}});

const MassUnit* mass_unit_spelled(std::string_view text) {
  const auto key = name_key(text);
  const auto* found = std::ranges::find_if(
      mass_units, [&](const auto& unit) { return std::ranges::count(split(unit.spellings, ','), key) > 0; });
  return found == mass_units.end() ? nullptr : found;
}

// "Feed (kg/ha)", "Feed (% of weight)" and "Feed (25 kg bags)" are not what went into the pond.
bool is_rate(const Heading& heading, std::string_view field) {
  const bool per_something =
      heading.has({"/", "per"}) && !heading.has({"day", "d", "meal", "pond", "tank", "día", "hari", "天"});
  return field == "feed_g" &&
         (per_something || heading.has({"%", "ha", "bag", "bags", "sack", "sacks", "sacos", "包"}));
}

const MassUnit* mass_unit_in(const Heading& heading) {
  for (const auto& unit : mass_units) {
    for (const auto spelling : split(unit.spellings, ',')) {
      // The T of "Feed T1" is a tank.
      if (spelling == "t" ? heading.has({"(t)", "[t]"}) || heading.text().ends_with("_t") : heading.has({spelling}))
        return &unit;
      if (spelling == "kg" && heading.text().ends_with(spelling)) return &unit;
    }
  }
  return nullptr;
}

bool has_usual_name(std::string_view heading, std::string_view field) {
  static const std::map<std::string_view, std::string_view> usual_names{
      {"count", "count,fishcount,animals,number,numberoffish,population,población,populasi,sốlượng,数量,尾数,存塘量"},
      {"mean_weight_g",
       "meanweight,averageweight,avgweight,bodyweight,weight,abw,mbw,peso,pesopromedio,berat,平均体重,均重,体重"},
      {"feed_g",
       "feed,fed,feedgiven,feedeaten,feedamount,dailyfeed,ration,alimento,pakan,thứcăn,投喂量,投饵量,饲料,饲料量"}};
  const auto key = name_key(heading.substr(0, std::min(heading.find_first_of("(["), heading.find("（"))));
  return std::ranges::any_of(split(usual_names.at(field), ','), [&](std::string_view name) {
    return key == name ||
           (key.starts_with(name) && field != "count" && mass_unit_spelled(key.substr(name.size())) != nullptr);
  });
}

Result<std::size_t> find_amount_column(const LogColumns& columns, std::string_view field) {
  if (const auto named = columns.named(field)) return *named;
  const auto& table = columns.table();
  const auto found = amount_columns(table, field);
  if (found.size() == 1) return found.front();
  if (found.empty()) return bad_input("{}. Name it with --column {}=NAME", table.column(field).error().message, field);
  return bad_input("{0}: {1} is ambiguous: it could be {2} or {3}. Choose with --column {1}=NAME", table.source(),
                   field, columns.describe(found[0]), columns.describe(found[1]));
}

// For each of `read.units`; the first is that of bare numbers.
Result<std::vector<const MassUnit*>> find_mass_units(const LogColumns& columns, std::string_view field,
                                                     std::size_t column, const Measures& read) {
  const auto& table = columns.table();
  const auto given = columns.unit(field);
  if (given.empty() && is_rate(Heading(table.heading(column)), field)) {
    return bad_input(
        "{}: {} is a rate or a number of bags, going by its name. Give the weight that the pond got, or say that it is "
        "that with --unit {}=kg",
        table.source(), columns.describe(column), field);
  }
  std::vector units{given.empty() ? mass_unit_in(Heading(table.heading(column))) : mass_unit_spelled(given)};
  if (!given.empty() && units[0] == nullptr)
    return bad_input("--unit {}={} is not g, kg, lb or t", field, printable(given));
  if (units[0] == nullptr && columns.is_named(field) && read.units.size() == 1) units[0] = mass_unit_spelled("g");
  for (std::size_t index = 1; index < read.units.size(); ++index) units.push_back(mass_unit_spelled(read.units[index]));
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (!(read.values[row] > 0) || units[read.unit_of_row[row]] != nullptr) continue;
    if (read.unit_of_row[row] > 0) return table.bad_cell(row, column, "is not a number in g, kg, lb or t");
    return table.bad_cell(
        row, column, fmt::format("may be grams or kilograms. Say which with --unit {0}=g or --unit {0}=kg", field));
  }
  return units;
}

// Nobody counts thousandths of an animal in every row.
Result<> check_no_thousands_points(const Table& table, std::size_t column) {
  std::optional<std::size_t> first;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const auto cell = table.cell(row, column);
    const auto point = cell.find('.');
    if (point == cell.npos) continue;
    if (point > 3 || cell.size() - point != 4) return {};
    if (!first) first = row;
  }
  if (!first) return {};
  return table.bad_cell(*first, column,
                        "is ambiguous: its point may separate thousands. Save the file without thousands separators");
}

}  // namespace

std::vector<std::size_t> amount_columns(const Table& table, std::string_view field) {
  if (const auto exact = table.find(field)) return {*exact};
  std::vector<std::size_t> found;
  for (std::size_t column = 0; column < table.columns(); ++column) {
    if (has_usual_name(table.names()[column], field)) found.push_back(column);
  }
  const auto lacks_unit = [&](std::size_t column) { return mass_unit_in(Heading(table.heading(column))) == nullptr; };
  if (!std::ranges::all_of(found, lacks_unit)) std::erase_if(found, lacks_unit);
  return found;
}

Result<std::vector<double>> read_amounts(LogColumns& columns, std::string_view field) {
  const auto& table = columns.table();
  const auto column = PONDWATCH_TRY(find_amount_column(columns, field));
  auto read = PONDWATCH_TRY(table.measures(column));
  // A slip such as "4..5" has a right value, which the farm knows.
  for (const auto row : read.unreadable_rows) {
    const auto cell = table.cell(row, column);
    if (!cell.starts_with('#') && std::ranges::any_of(cell, is_ascii_digit))
      return table.bad_cell(row, column, "is not a number");
  }
  if (field == "count") PONDWATCH_TRY(check_no_thousands_points(table, column));
  std::vector<const MassUnit*> units{nullptr};
  if (field != "count") units = PONDWATCH_TRY(find_mass_units(columns, field, column, read));
  std::set<std::string_view> used;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    auto& amount = read.values[row];
    if (read.unit_of_row[row] >= units.size()) return table.bad_cell(row, column, "is not a number");
    if (const auto* unit = units[read.unit_of_row[row]]; unit != nullptr && amount > 0) {
      amount *= unit->grams;
      used.insert(unit->name);
    }
    if (amount < 0) return table.bad_cell(row, column, "is negative");
    if (amount > 1e12) return table.bad_cell(row, column, "is too large");
  }
  std::string how;
  for (const auto name : used) how += fmt::format("{} in {}", how.empty() ? ":" : " and", name);
  columns.take(column, field, how);
  columns.describe_cells(read.unreadable_rows, column, "without a number");
  return std::move(read.values);
}

}  // namespace pondwatch
