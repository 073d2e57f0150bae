#include "service/workbench/tables/long_form.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "proto/base/strings.hpp"
#include "service/workbench/tables/column_names.hpp"
#include "service/workbench/tables/log_columns.hpp"

namespace pondwatch {
namespace {

constexpr std::size_t most_things_measured = 500;

bool names_units(const Heading& heading) {
  return heading.has({"unit", "units", "uom", "unidad", "satuan", "đơn vị", "单位", "單位"});
}

bool names_things_measured(const Heading& heading) {
  return heading.has({"entity", "parameter", "param", "variable", "metric", "series", "characteristic", "quantity",
                      "_field", "topic", "key", "channel", "parámetro", "thông số", "参数", "參數", "指标", "项目"});
}

std::size_t count_quantities(const Labels& labels) {
  std::set<std::optional<Quantity>> named{std::nullopt};
  for (const auto& name : labels.names) named.insert(named_quantity(Heading(printable(name, 250))));
  return named.size() - 1;
}

// The one whose words name the most quantities, else one that is called "parameter" or the like.
std::optional<std::size_t> find_name_column(const Table& table) {
  std::optional<std::size_t> best;
  std::tuple best_merit(std::size_t{0}, false);
  for (std::size_t column = 0; column < table.columns(); ++column) {
    const Heading heading(table.heading(column));
    const auto labels = names_units(heading) ? std::nullopt : table.labels(column, most_things_measured);
    if (!labels) continue;
    const std::tuple merit(count_quantities(*labels), names_things_measured(heading));
    if (merit > best_merit) {
      best = column;
      best_merit = merit;
    }
  }
  return best;
}

// The one with numbers that is called "value" or the like, else the only one with decimals.
std::optional<std::size_t> find_value_column(const Table& table, std::size_t names) {
  std::vector<std::size_t> called_so;
  std::vector<std::size_t> with_decimals;
  for (std::size_t column = 0; column < table.columns(); ++column) {
    const Heading heading(table.heading(column));
    if (column == names || rank_time_name(heading) != 0 || is_side_column(heading)) continue;
    bool numbers = false;
    DecimalEvidence decimals;
    for (std::size_t row = 0; row < table.rows(); row += table.rows() / header_search_rows + 1) {
      const auto cell = table.cell(row, column);
      const auto with_unit = split_off_unit(cell).number;
      const auto number = read_number(with_unit.empty() ? cell : with_unit);
      numbers = numbers || number.with_point || number.with_comma;
      decimals.add(number);
    }
    if (numbers && heading.has({"value", "state", "val", "reading", "valor", "nilai", "giá trị", "值"}))
      called_so.push_back(column);
    if (decimals.point || decimals.comma) with_decimals.push_back(column);
  }
  const auto& found = called_so.empty() ? with_decimals : called_so;
  return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
}

// Oxygen in mg/L and in % may share a name.
std::optional<Labels> with_units(Labels labels, const Labels& units) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> joined_label;
  std::vector<std::string> names{""};
  std::vector<std::uint32_t> last_unit(labels.names.size());  // A unit may be written only once.
  for (std::size_t row = 0; row < labels.of_row.size(); ++row) {
    auto& label = labels.of_row[row];
    if (label == 0) continue;
    if (units.of_row[row] != 0) last_unit[label] = units.of_row[row];
    const auto [entry, is_new] = joined_label.try_emplace({label, last_unit[label]}, names.size());
    const auto& unit = units.names[last_unit[label]];
    if (is_new) names.push_back(unit.empty() ? labels.names[label] : fmt::format("{} ({})", labels.names[label], unit));
    if (names.size() > most_things_measured) return std::nullopt;
    label = entry->second;
  }
  labels.names = std::move(names);
  return labels;
}

Result<std::optional<std::size_t>> column_named_for(std::string_view field, const Table& table,
                                                    const ReadOptions& options) {
  for (const auto& option : options.columns) {
    if (field_of_option(option) != field || value_of_option(option).empty()) continue;
    return PONDWATCH_TRY(table.column(value_of_option(option)));
  }
  return std::nullopt;
}

}  // namespace

Result<std::optional<LongForm>> spread_long_form(Table& table, const ReadOptions& options) {
  auto names = PONDWATCH_TRY(column_named_for("parameter", table, options));
  auto values = PONDWATCH_TRY(column_named_for("value", table, options));
  std::optional<std::size_t> units;
  for (std::size_t column = 0; column < table.columns(); ++column) {
    const Heading heading(table.heading(column));
    if (named_quantity(heading) && !names && !values) return std::nullopt;
    if (!units && names_units(heading) && !heading.has({"id", "no", "name"})) units = column;
  }
  if (!names) names = find_name_column(table);
  if (!names) return std::nullopt;
  auto labels = table.labels(*names, most_things_measured);
  if (!values) values = find_value_column(table, *names);
  if (!values && labels && count_quantities(*labels) < 2) return std::nullopt;
  if (!values) {
    return bad_input(
        "{}: \"{}\" says what each row measured. Name the column that has the values, with --column "
        "value=NAME. The columns are {}",
        table.source(), printable(table.heading(*names)), table.list_columns());
  }
  if (const auto unit_labels = units ? table.labels(*units, most_things_measured) : std::nullopt;
      labels && unit_labels) {
    labels = with_units(std::move(*labels), *unit_labels);
  }
  if (!labels) {
    return bad_input("{}: \"{}\" names more than the limit of {} things measured; export fewer", table.source(),
                     printable(table.heading(*names)), most_things_measured);
  }
  table.spread(*values, std::move(*labels));
  return LongForm{*names, *values, units};
}

}  // namespace pondwatch
