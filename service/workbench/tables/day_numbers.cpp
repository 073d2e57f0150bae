#include "service/workbench/tables/day_numbers.hpp"

#include <algorithm>
#include <cmath>

#include "proto/base/strings.hpp"
#include "service/workbench/tables/file_zone.hpp"
#include "service/workbench/tables/stamp.hpp"

namespace pondwatch {

std::optional<std::size_t> find_day_column(const LogColumns& columns) {
  if (columns.is_named("day")) return columns.named("day");
  if (find_time_columns(columns).has_dates) return std::nullopt;
  for (const auto* name : {"day", "days", "doc", "day of culture", "culture day", "crop day", "day no", "day number",
                           "día", "dia", "hari", "umur", "ngày nuôi", "天数", "养殖天数", "日龄"}) {
    if (const auto column = columns.table().find(name)) return column;
  }
  return std::nullopt;
}

Result<TimeColumn> read_day_numbers(LogColumns& columns, std::size_t column) {
  constexpr double last_day = 5000;
  const auto& table = columns.table();
  const auto& stocked = columns.options().stocked;
  const auto start = parse_rfc3339((stocked.empty() ? "2001-01-01" : stocked) + "T00:00:00Z");
  if (!start) return bad_input("--stocked \"{}\" is not a date such as 2026-03-01", printable(stocked));
  const auto zone = PONDWATCH_TRY(find_file_zone("", columns.options()));
  const auto days = PONDWATCH_TRY(table.numbers(column));
  const int first_day = std::ranges::count(days, 0.0) > 0 ? 0 : 1;
  const auto found = find_time_columns(columns);
  const auto clock_column = found.clock || found.dates == column ? found.clock : found.dates;

  TimeColumn result{.times = std::vector<std::optional<Time>>(table.rows()),
                    .zone = zone.zone,
                    .has_clock = clock_column.has_value()};
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const auto day = days[row];
    if (!day) continue;
    if (*day < 0 || *day > last_day || *day != std::floor(*day))
      return table.bad_cell(row, column, "is no day of a crop");
    const auto clock = clock_column ? read_clock(table.cell(row, *clock_column)) : Stamp();
    if (!clock) return table.bad_cell(row, *clock_column, "is not a time of day, such as 14:30 or 2:30 PM");
    const auto since_start = (static_cast<int>(*day) - first_day) * 24h + clock->clock.value_or(0ms);
    result.times[row] = zone.zone.to_utc(LocalTime(start->time_since_epoch() + since_start));
  }
  std::string how = clock_column ? ", with " + columns.describe(*clock_column) : "";
  how += stocked.empty()
             ? ": days of the crop, without dates"
             : fmt::format(": days of the crop, where day {} is {}, {}", first_day, stocked, zone.description);
  columns.take(column, "time", how);
  if (clock_column) columns.take(*clock_column);
  return result;
}

}  // namespace pondwatch
