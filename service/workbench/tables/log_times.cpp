#include "service/workbench/tables/log_times.hpp"

#include <algorithm>
#include <tuple>

#include "proto/base/strings.hpp"
#include "service/workbench/tables/column_names.hpp"
#include "service/workbench/tables/stamp.hpp"

namespace pondwatch {
namespace {

// In rising order of how well a column can date a row by itself.
enum class TimeKind : std::uint8_t { unreadable, clock, date, local, absolute };

struct TimeCandidate {
  std::size_t column = 0;
  TimeKind kind = TimeKind::unreadable;
  int name_rank = 0;
  std::size_t dated_rows = 0;  // Of those tried.
};

TimeCandidate inspect_time_column(const Table& table, std::size_t column) {
  constexpr std::size_t rows_to_try = 100;
  const Heading heading(table.heading(column));
  TimeCandidate candidate{column, TimeKind::unreadable, rank_time_name(heading)};
  // From all over the file, as it may begin with many rows from before the logger's clock was set.
  for (std::size_t row = 0; row < table.rows(); row += row < 10 ? 1 : table.rows() / rows_to_try + 1) {
    const auto text = table.cell(row, column);
    // Any number might pass for a time, so only a name makes it one.
    if (candidate.name_rank <= 0 && parse_finite(text)) break;
    auto kind = read_clock(text) ? TimeKind::clock : TimeKind::unreadable;
    if (const auto stamp = read_stamp(text); stamp && stamp->exists() && !(stamp->counted && kind == TimeKind::clock)) {
      const bool absolute = stamp->offset || heading.has({"utc", "gmt"});
      // Spreadsheets and data frames give a bare date a clock of 00:00.
      const bool bare = !stamp->clock || (stamp->clock == 0ms && !stamp->offset);
      kind = bare ? TimeKind::date : absolute ? TimeKind::absolute : TimeKind::local;
      ++candidate.dated_rows;
    }
    candidate.kind = std::max(candidate.kind, kind);
  }
  return candidate;
}

TimeColumns guess_time_columns(const Table& table, std::optional<std::size_t> given) {
  std::vector<TimeCandidate> candidates;
  for (std::size_t column = 0; column < table.written_columns(); ++column) {
    const auto candidate = inspect_time_column(table, column);
    if (column == given || candidate.name_rank > 0 || (candidate.name_rank == 0 && candidate.kind >= TimeKind::date)) {
      candidates.push_back(candidate);
    }
  }
  if (candidates.empty()) return {};
  const auto most_dated = std::ranges::max(candidates, {}, &TimeCandidate::dated_rows).dated_rows;
  const auto dates = std::ranges::max(candidates, {}, [&](const TimeCandidate& candidate) {
    return std::tuple(candidate.column == given, 2 * candidate.dated_rows > most_dated, candidate.name_rank,
                      candidate.kind == TimeKind::unreadable, candidate.kind);
  });
  TimeColumns found{.dates = dates.column, .has_dates = dates.kind >= TimeKind::date};
  const bool needs_clock =
      dates.kind <= TimeKind::date || is_one_of(name_key(table.names()[dates.column]), {"date", "日期"});
  for (const auto& other : candidates) {
    if (other.column == dates.column || !needs_clock || found.clock) continue;
    const bool named_clock = other.name_rank == 3 && other.kind == TimeKind::unreadable;
    if (other.kind == TimeKind::clock || named_clock) found.clock = other.column;
  }
  return found;
}

// A session whose header spells the time otherwise may mean another zone or order by it.
Result<> check_every_session_has(const LogColumns& columns, std::size_t column) {
  const auto& table = columns.table();
  for (std::size_t row = 0; table.headers() > 1 && row < table.rows(); ++row) {
    if (table.header_has(table.header_of(row), column)) continue;
    return bad_input(
        "{}: the session that begins in row {} has no {}, so its times may be written another way. Make a "
        "file for each session",
        table.source(), table.line(row), columns.describe(column));
  }
  return {};
}

// With AM and PM in a column of their own, every afternoon would be read as a morning.
Result<> check_no_halves_apart(const LogColumns& columns, const TimeColumn& times) {
  const auto& table = columns.table();
  for (std::size_t column = 0; column < table.written_columns() && times.has_clock; ++column) {
    for (std::size_t row = 0; row < std::min(table.rows(), header_search_rows); ++row) {
      const auto cell = table.cell(row, column);
      if (cell.size() > 6 || !times.times[row] || !is_one_of(name_key(cell), {"pm", "下午"})) continue;
      // An hour early may be a round's name, or the zone.
      if (times.zone.time_of_day(*times.times[row]) >= 11h || times.zone.time_of_day(*times.times[row]) < 1h) continue;
      return table.bad_cell(row, column,
                            "stands apart from a time that reads as morning. Put it in the time's own cell");
    }
  }
  return {};
}

}  // namespace

TimeColumns find_time_columns(const LogColumns& columns) {
  const auto date = columns.named("date");
  const auto time = columns.named("time");
  auto found = guess_time_columns(columns.table(), date ? date : time);
  if (date && time) found.clock = time;
  if (columns.is_named("clock")) found.clock = columns.named("clock");
  return found;
}

Result<TimeColumn> read_log_times(LogColumns& columns, UnreadableTimes unreadable) {
  const auto& table = columns.table();
  const auto [dates, clock, has_dates] = find_time_columns(columns);
  if (!dates) {
    return bad_input("{}: no time column found; name it with --column time=NAME. The columns are {}", table.source(),
                     table.list_columns());
  }
  PONDWATCH_TRY(check_every_session_has(columns, *dates));
  if (clock) {
    PONDWATCH_TRY(check_every_session_has(columns, *clock));
    columns.take(*clock);
  }
  auto times = PONDWATCH_TRY(read_times(table, *dates, columns.options(), clock, unreadable));
  PONDWATCH_TRY(check_no_halves_apart(columns, times));
  columns.take(*dates, "time",
               fmt::format("{}: {}", clock ? ", with " + columns.describe(*clock) : "", times.description));
  columns.describe_cells(times.unreadable_rows, *dates, "without a time that can be read");
  return times;
}

}  // namespace pondwatch
