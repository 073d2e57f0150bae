#include "service/workbench/tables/log_columns.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "proto/base/strings.hpp"
#include "service/workbench/tables/heading.hpp"
#include "service/workbench/tables/stamp.hpp"

namespace pondwatch {
namespace {

std::string field_name(std::string_view typed) {
  auto field = lower(trim(typed));
  for (const auto& row : quantity_table) {
    if (!field.empty() && std::ranges::count(split(row.aliases, ','), field) > 0) return std::string(row.name);
  }
  return field;
}

// By name, else by position from 1, which tells columns of the same name apart.
Result<std::size_t> column_by_name_or_position(const Table& table, std::string_view name) {
  auto column = table.column(name);
  const double position = parse_finite(name).value_or(0);
  if (column || position < 1 || position > static_cast<double>(table.columns()) || position != std::floor(position)) {
    return column;
  }
  return static_cast<std::size_t>(position) - 1;
}

// In rising order of how well a column can date a row by itself.
enum class TimeKind : std::uint8_t { unreadable, clock, date, local, absolute };

struct TimeCandidate {
  std::size_t column = 0;
  TimeKind kind = TimeKind::unreadable;
  int name_rank = 0;  // 0: its name says nothing. 1: when a server saw the row. 2: a time. 3: "time" itself.
};

int rank_time_name(const Heading& heading) {
  if (heading.has({"flag", "qc", "elapsed", "zone", "offset", "fract", "calibration", "cal", "uptime"})) return -1;
  if (heading.text() == "time") return 3;
  if (heading.has({"created", "received", "updated", "uploaded", "inserted"})) return 1;
  return heading.has({"time",  "date",  "datetime", "timestamp", "datetimestamp", "ts",       "utc",
                      "epoch", "unix",  "unixtime", "hour",      "measured",      "recorded", "fecha",
                      "hora",  "datum", "zeit",     "uhrzeit",   "时间",          "時間",     "日期"})
             ? 2
             : 0;
}

TimeCandidate inspect_time_column(const Table& table, std::size_t column) {
  constexpr std::size_t cells_to_try = 10;
  const Heading heading(table.heading(column));
  TimeCandidate candidate{column, TimeKind::unreadable, rank_time_name(heading)};
  for (std::size_t row = 0, tried = 0; row < table.rows() && tried < cells_to_try; ++row) {
    const auto text = table.cell(row, column);
    if (is_blank_cell(text)) continue;
    ++tried;
    // Any number might pass for a time, so only a name makes it one.
    if (candidate.name_rank <= 0 && parse_finite(text)) break;
    auto kind = read_clock(text) ? TimeKind::clock : TimeKind::unreadable;
    if (const auto stamp = read_stamp(text); stamp && !(stamp->counted && kind == TimeKind::clock)) {
      const bool absolute = stamp->offset || heading.has({"utc", "gmt"});
      kind = !stamp->clock ? TimeKind::date : absolute ? TimeKind::absolute : TimeKind::local;
    }
    candidate.kind = std::max(candidate.kind, kind);
  }
  return candidate;
}

struct TimeColumns {
  std::optional<std::size_t> main;
  std::optional<std::size_t> clock;
};

TimeColumns guess_time_columns(const Table& table, std::optional<std::size_t> given) {
  std::vector<TimeCandidate> candidates;
  for (std::size_t column = 0; column < table.columns(); ++column) {
    const auto candidate = inspect_time_column(table, column);
    if (column == given || candidate.name_rank > 0 || (candidate.name_rank == 0 && candidate.kind >= TimeKind::date)) {
      candidates.push_back(candidate);
    }
  }
  if (candidates.empty()) return {};
  const auto main = std::ranges::max(candidates, {}, [&](const TimeCandidate& candidate) {
    return std::tuple(candidate.column == given, candidate.kind >= TimeKind::date, candidate.name_rank,
                      candidate.kind == TimeKind::unreadable, candidate.kind);
  });
  // Spreadsheets give a bare date a clock of 00:00, so the name counts too.
  const bool needs_clock =
      main.kind <= TimeKind::date || is_one_of(name_key(table.names()[main.column]), {"date", "日期"});
  for (const auto& other : candidates) {
    if (other.column == main.column || !needs_clock) continue;
    const bool named_clock = other.name_rank == 3 && other.kind == TimeKind::unreadable;
    if (other.kind == TimeKind::clock || named_clock) return {main.column, other.column};
  }
  return {main.column, std::nullopt};
}

}  // namespace

Result<NamedColumns> read_named_columns(const Table& table, const ReadOptions& options,
                                        std::span<const std::string_view> fields) {
  NamedColumns named;
  for (const std::string_view option : options.columns) {
    const auto equals = option.find('=');
    const auto field = field_name(option.substr(0, equals));
    if (equals == option.npos ||
        (!is_one_of(field, {"time", "date", "clock"}) && std::ranges::find(fields, field) == fields.end())) {
      std::string known = "time, date, clock";
      for (const auto name : fields) known += fmt::format(", {}", name);
      return bad_input("--column \"{}\" is not FIELD=NAME with one of the fields {}", printable(option), known);
    }
    if (named.contains(field)) return bad_input("--column names {} twice", field);
    const auto name = trim(option.substr(equals + 1));
    named[field] = name.empty() ? std::nullopt : std::optional(PONDWATCH_TRY(column_by_name_or_position(table, name)));
  }
  return named;
}

Result<TimeColumn> read_log_times(const Table& table, const NamedColumns& named, const ReadOptions& options,
                                  std::vector<std::string>& description) {
  const auto given = [&](std::string_view field) {
    const auto found = named.find(field);
    return found == named.end() ? std::nullopt : found->second;
  };
  auto columns = guess_time_columns(table, given("date") ? given("date") : given("time"));
  if (given("date") && given("time")) columns.clock = given("time");
  if (named.contains("clock")) columns.clock = given("clock");
  if (!columns.main) {
    return bad_input("{}: no time column found; name it with --column time=NAME. The columns are {}", table.source(),
                     table.list_columns());
  }
  auto times = PONDWATCH_TRY(read_times(table, *columns.main, options, columns.clock));
  description.push_back(fmt::format("time: {}{}: {}", describe_column(table, *columns.main),
                                    columns.clock ? ", with " + describe_column(table, *columns.clock) : "",
                                    times.description));
  return times;
}

std::string describe_column(const Table& table, std::size_t column) {
  return fmt::format("column {}, \"{}\"", column + 1, printable(table.heading(column)));
}

std::vector<std::string> describe_layout(const Table& table) {
  std::vector<std::string> lines;
  for (const auto& note : table.notes()) lines.push_back("passed over: " + note);
  return lines;
}

}  // namespace pondwatch
