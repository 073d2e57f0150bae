#include "service/workbench/tables/feed_log.hpp"

#include <algorithm>
#include <array>

#include "proto/base/strings.hpp"
#include "proto/types/reading.hpp"
#include "service/workbench/tables/heading.hpp"
#include "service/workbench/tables/log_columns.hpp"

namespace pondwatch {
namespace {

constexpr auto feed_log_fields =
    std::to_array<std::string_view>({"pond", "count", "mean_weight_g", "feed_g", "temperature_c", "do_mg_l"});

Result<std::size_t> feed_log_column(const Table& table, const NamedColumns& named, std::string_view field,
                                    std::vector<std::string>& description) {
  const auto given = named.find(field);
  const bool in_kg = field == "feed_g" && !table.find(field) && table.find("feed_kg");
  const auto column = given != named.end() && given->second ? *given->second : table.column(in_kg ? "feed_kg" : field);
  if (!column) return bad_input("{}. Name it with --column {}=NAME", column.error().message, field);
  description.push_back(fmt::format("{}: {}", field, describe_column(table, *column)));
  return *column;
}

Result<std::vector<std::optional<double>>> read_amounts(const Table& table, const NamedColumns& named,
                                                        std::string_view field, std::vector<std::string>& description) {
  const auto column = PONDWATCH_TRY(feed_log_column(table, named, field, description));
  auto amounts = PONDWATCH_TRY(table.numbers(column));
  const bool in_kg = field != "count" && Heading(table.heading(column)).has({"kg", "kgs", "kilograms", "千克", "公斤"});
  if (in_kg) description.back() += ": in kilograms";
  for (std::size_t row = 0; row < amounts.size(); ++row) {
    if (auto& amount = amounts[row]; amount && in_kg) *amount *= 1000;
    if (amounts[row].value_or(0) < 0) return table.bad_cell(row, column, "is negative");
    if (amounts[row].value_or(0) > 1e12) return table.bad_cell(row, column, "is too large");
  }
  return amounts;
}

}  // namespace

bool is_feed_log(const Table& table, const ReadOptions& options) {
  const auto named = [&](std::string_view field) {
    return std::ranges::any_of(options.columns, [&](std::string_view option) {
      return lower(trim(option.substr(0, option.find('=')))) == field;
    });
  };
  if (named("feed_g") || named("count") || named("mean_weight_g")) return true;
  const bool feed = table.find("feed_g") || table.find("feed_kg");
  const bool count = table.find("count").has_value();
  const bool weight = table.find("mean_weight_g").has_value();
  return feed ? count || weight : count && weight;
}

Result<FeedLog> read_feed_log(const Path& path, const ReadOptions& options) {
  return read_feed_log(PONDWATCH_TRY(Table::read(path, options)), options);
}

Result<FeedLog> read_feed_log(Table table, const ReadOptions& options) {
  auto description = describe_layout(table);
  const auto named = PONDWATCH_TRY(read_named_columns(table, options, feed_log_fields));
  const auto times = PONDWATCH_TRY(read_log_times(table, named, options, description));
  const auto pond_column = PONDWATCH_TRY(feed_log_column(table, named, "pond", description));
  auto ponds = PONDWATCH_TRY(table.texts(pond_column));
  const auto counts = PONDWATCH_TRY(read_amounts(table, named, "count", description));
  const auto weights = PONDWATCH_TRY(read_amounts(table, named, "mean_weight_g", description));
  const auto feeds = PONDWATCH_TRY(read_amounts(table, named, "feed_g", description));
  const auto temperatures = PONDWATCH_TRY(read_quantity(table, named, Quantity::temperature, description));
  const auto oxygens = PONDWATCH_TRY(read_quantity(table, named, Quantity::oxygen, description));

  std::vector<FeedRow> rows;
  rows.reserve(table.rows());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (!times.times[row]) return bad_input("{}, row {}: the time is missing", table.source(), table.line(row));
    if (ponds[row].empty()) return table.bad_cell(row, pond_column, "names no pond");
    Reading water;
    if (!temperatures.empty()) water.values[Quantity::temperature] = temperatures[row];
    if (!oxygens.empty()) water.values[Quantity::oxygen] = oxygens[row];
    screen(water);
    rows.push_back({std::move(ponds[row]),
                    {.time = *times.times[row],
                     .count = counts[row].value_or(0),
                     .mean_weight_g = weights[row].value_or(0),
                     .temperature_c = water.values[Quantity::temperature],
                     .do_mg_l = water.values[Quantity::oxygen],
                     .feed_g = feeds[row]}});
  }
  return FeedLog{std::move(table), std::move(rows), times.zone, std::move(description)};
}

}  // namespace pondwatch
