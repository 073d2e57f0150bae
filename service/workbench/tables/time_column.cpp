#include "service/workbench/tables/time_column.hpp"

#include <algorithm>

#include "proto/base/strings.hpp"
#include "service/workbench/tables/file_zone.hpp"
#include "service/workbench/tables/heading.hpp"
#include "service/workbench/tables/stamp.hpp"

namespace pondwatch {
namespace {

using Stamps = std::vector<std::optional<Stamp>>;

// A spreadsheet saves a Unix time as it shows it, 1.64618E+09, and the rest of its digits are gone.
bool is_rounded_count(std::string_view text) { return text.find("E+") <= 7; }

std::size_t count_digit_groups(std::string_view text) {
  std::size_t groups = 0;
  for (std::size_t at = 0; at < text.size(); ++at)
    groups += is_ascii_digit(text[at]) && (at == 0 || !is_ascii_digit(text[at - 1]));
  return groups;
}

// Cells that cannot be read. Words such as "time not set" are left out however many they are. Cells that look like
// times are left out only while they are rare, as garbled lines are: more of them are a form that we do not know.
class UnreadableStamps {
 public:
  UnreadableStamps(const Table& table, UnreadableTimes policy) : table_(table), policy_(policy) {}

  Result<> add(std::uint32_t row, std::size_t column, std::string_view problem) {
    constexpr std::size_t rows_per_garbled_one = 50;
    const auto text = table_.cell(row, column);
    const bool like_a_time = count_digit_groups(text) >= 2 && !text.starts_with("0000") && !text.starts_with("00/00");
    auto& first = like_a_time ? first_garbled_ : first_;
    if (!first) first = table_.bad_cell(row, column, problem);
    rows.push_back(row);
    garbled_ += like_a_time;
    if (policy_ == UnreadableTimes::refuse || garbled_ * rows_per_garbled_one > table_.rows()) return *first;
    return {};
  }
  [[nodiscard]] Result<> unless_all(const Stamps& stamps) const {
    if (rows.empty() || std::ranges::any_of(stamps, [](const auto& stamp) { return stamp.has_value(); })) return {};
    return first_ ? *first_ : *first_garbled_;
  }

  std::vector<std::uint32_t> rows;

 private:
  const Table& table_;
  UnreadableTimes policy_;
  std::size_t garbled_ = 0;
  std::optional<Failure> first_;
  std::optional<Failure> first_garbled_;
};

Result<Stamps> read_stamps(const Table& table, std::size_t column, const ReadOptions& options, const Zone& farm_zone,
                           UnreadableStamps& unreadable) {
  constexpr std::string_view problem =
      "is not a date or time that can be read. Correct it, or give its form as in --date-format \"%d/%m/%Y %H:%M\"";
  const bool has_pattern = options.date_format.find('%') != std::string::npos;
  bool counts_seconds = Heading(table.heading(column)).has({"s", "sec", "seconds", "ms", "millis", "elapsed"});
  Stamps stamps(table.rows());
  for (std::uint32_t row = 0; row < table.rows(); ++row) {
    const auto text = table.cell(row, column);
    if (is_blank_cell(text)) continue;
    auto& stamp = stamps[row];
    if (has_pattern) stamp = read_stamp_as(text, options.date_format);
    if (!stamp) stamp = read_stamp(text, farm_zone);
    if (!stamp || !stamp->exists()) {
      stamp.reset();
      PONDWATCH_TRY(unreadable.add(row, column, problem));
    } else if (stamp->counted && is_rounded_count(text) && row > 0 && is_rounded_count(table.cell(row - 1, column))) {
      return table.bad_cell(row, column, "is a time that a spreadsheet has rounded; use the logger's own file");
    } else if (stamp->counted && stamp->offset) {
      counts_seconds = true;
    }
  }
  // Among Unix times, a small number is the seconds since a start, not a spreadsheet's day.
  for (std::uint32_t row = 0; counts_seconds && row < table.rows(); ++row) {
    if (!stamps[row] || !stamps[row]->counted || stamps[row]->offset) continue;
    stamps[row].reset();
    PONDWATCH_TRY(unreadable.add(row, column, problem));
  }
  return stamps;
}

Result<> add_clocks(const Table& table, std::size_t date_column, std::size_t column, const Zone& farm_zone,
                    Stamps& stamps, UnreadableStamps& unreadable) {
  for (std::uint32_t row = 0; row < table.rows(); ++row) {
    const auto text = table.cell(row, column);
    if (!stamps[row] && !is_blank_cell(table.cell(row, date_column))) continue;
    const auto clock = read_clock(text, farm_zone);
    if (!clock) {
      stamps[row].reset();
      if (!is_blank_cell(text))
        PONDWATCH_TRY(unreadable.add(row, column, "is not a time of day, such as 14:30 or 2:30 PM"));
      continue;
    }
    if (!stamps[row]) return table.bad_cell(row, column, "has no date beside it");
    stamps[row]->clock = clock->clock;
    if (clock->offset) stamps[row]->offset = clock->offset;
  }
  return {};
}

struct OrderTrial {
  DateOrder order;
  LocalTime first = LocalTime::max();
  LocalTime last = LocalTime::min();

  [[nodiscard]] Millis span() const { return last - first; }
};

// "Date (MM/DD/YYYY)".
std::optional<DateOrder> order_in_heading(std::string_view heading) {
  const auto key = name_key(heading);
  const auto has = [&](std::string_view part) { return key.find(part) != std::string::npos; };
  if (has("ddmmyy") || has("dmy")) return DateOrder::dmy;
  if (has("mmddyy") || has("mdy")) return DateOrder::mdy;
  if (has("yymmdd")) return DateOrder::ymd;
  return std::nullopt;
}

// With two-digit years, 14/12/25 and 15/12/25 are a day apart or a year apart. Days that hold several readings
// each are not a year apart.
void settle_year_position(std::vector<OrderTrial>& trials, bool several_a_day) {
  const auto shortest = std::ranges::min(trials, {}, &OrderTrial::span);
  const bool year_first = shortest.order == DateOrder::ymd;
  if (year_first && !several_a_day) return;
  std::erase_if(trials, [&](const OrderTrial& trial) {
    const bool year_elsewhere = (trial.order == DateOrder::ymd) != year_first;
    return year_elsewhere && trial.span() > 4 * shortest.span() + 300 * 24h;
  });
}

// The order in "dmy", "%d/%m/%Y" or "DD/MM/YYYY".
std::optional<DateOrder> order_of_format(std::string_view format) {
  const bool is_pattern = format.find('%') != std::string_view::npos;
  std::string letters;
  const auto note = [&](std::string_view fields) {
    if (letters.find(fields) == std::string::npos) letters += fields;
  };
  const auto codes = is_pattern ? std::string(format) : lower(format);
  for (std::size_t at = 0; at < codes.size(); ++at) {
    if (is_pattern && (at == 0 || codes[at - 1] != '%')) continue;
    const char code = codes[at];
    if (code == 'd' || code == 'e') note("d");
    if (code == 'm' || code == 'b' || code == 'B') note("m");
    if (code == 'y' || code == 'Y') note("y");
    if (code == 'F') note("ymd");
    if (code == 'D') note("mdy");
  }
  return parse_enum<DateOrder>(std::array<std::string_view, 3>{"dmy", "mdy", "ymd"}, letters);
}

// The one order in which every date of the column exists. `stamps` has an entry for each row.
Result<DateOrder> settle_date_order(const Table& table, std::size_t column, const Stamps& stamps) {
  std::vector<OrderTrial> trials{{DateOrder::dmy}, {DateOrder::mdy}, {DateOrder::ymd}};
  std::vector<std::size_t> undecided_rows;
  std::size_t changes_of_day = 0;
  bool dotted = true;
  for (std::size_t row = 0; row < stamps.size(); ++row) {
    const auto& stamp = stamps[row];
    if (!stamp || stamp->order) continue;
    std::erase_if(trials, [&](const OrderTrial& trial) { return !stamp->day(trial.order); });
    if (trials.empty()) return table.bad_cell(row, column, "is no date in the day and month order of the rows above");
    for (auto& trial : trials) {
      trial.first = std::min(trial.first, *stamp->day(trial.order));
      trial.last = std::max(trial.last, *stamp->day(trial.order));
    }
    if (undecided_rows.empty() || stamps[undecided_rows.back()]->parts != stamp->parts) ++changes_of_day;
    dotted = dotted && stamp->dotted;
    undecided_rows.push_back(row);
  }
  if (undecided_rows.empty()) return DateOrder::ymd;

  const auto hint = order_in_heading(table.heading(column));
  if (hint && std::ranges::find(trials, *hint, &OrderTrial::order) != trials.end()) return *hint;
  settle_year_position(trials, undecided_rows.size() > 2 * changes_of_day);
  // Nobody writes the month first with dots.
  if (dotted && trials.front().order == DateOrder::dmy) {
    std::erase_if(trials, [](const OrderTrial& trial) { return trial.order == DateOrder::mdy; });
  }
  for (const auto row : undecided_rows) {
    const auto differs = [&](const OrderTrial& trial) {
      return stamps[row]->day(trial.order) != stamps[row]->day(trials.front().order);
    };
    if (std::ranges::none_of(trials, differs)) continue;
    return table.bad_cell(row, column,
                          "is ambiguous: no date in the file shows the order of day, month and year. "
                          "Give --date-format dmy, mdy or ymd");
  }
  return trials.front().order;
}

// A spreadsheet that expects the other order makes dates of the cells up to the 12th, with day and month swapped, and
// leaves the rest as they were typed.
Result<> check_not_half_converted(const Table& table, std::size_t column, const Stamps& stamps) {
  std::optional<std::size_t> converted;
  bool typed = false;
  for (std::size_t row = 0; row < stamps.size(); ++row) {
    const auto& stamp = stamps[row];
    if (!stamp) continue;
    const auto [first, second, third] = stamp->parts;
    if (stamp->order ? stamp->order != DateOrder::ymd || third > 12 : std::max(first, second) <= 12) return {};
    typed = typed || !stamp->order;
    if (stamp->order && second != third && !converted) converted = row;
  }
  if (!typed || !converted) return {};
  return table.bad_cell(*converted, column,
                        "may have its day and month swapped: a spreadsheet has made dates only of the "
                        "cells up to the 12th. Use the logger's own file, or correct them");
}

// Walks a column in time order. When daylight saving ends, the clock's step back starts the hour's second pass.
class WallClock {
 public:
  explicit WallClock(Zone zone) : zone_(zone) {}

  Time to_utc(LocalTime local) {
    const auto first = zone_.to_utc(local);
    const auto second = zone_.to_utc(local, true);
    if (first == second) {
      second_pass_ = false;
    } else if (previous_ && *previous_ - local < second - first) {
      // The same time twice is a repeated row, unless rows are as far apart as the clock moved.
      const bool stepped_back = local < *previous_ || (local == *previous_ && step_ >= second - first);
      if (stepped_back) second_pass_ = true;
    }
    if (previous_ && local > *previous_) step_ = local - *previous_;
    previous_ = local;
    return second_pass_ ? second : first;
  }

 private:
  Zone zone_;
  std::optional<LocalTime> previous_;
  Millis step_{};
  bool second_pass_ = false;
};

// `times` holds local times as if they were UTC for the stamps without an offset.
Result<> apply_zone(const Table& table, std::size_t column, const Stamps& stamps, const FileZone& zone,
                    std::vector<std::optional<Time>>& times) {
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < times.size(); ++row) {
    if (stamps[row] && !stamps[row]->offset) rows.push_back(row);
  }
  if (*times[rows.front()] > *times[rows.back()]) std::ranges::reverse(rows);
  WallClock clock(zone.zone);
  std::optional<LocalTime> skipped;
  for (const auto row : rows) {
    const LocalTime local{times[row]->time_since_epoch()};
    times[row] = zone.offset ? *times[row] - *zone.offset : clock.to_utc(local);
    if (zone.offset || !stamps[row]->clock || zone.zone.to_local(*times[row]) == local) continue;
    // The zone skips this time. One such row is a slip, but two in a day are the clock's doing.
    if (skipped && local != *skipped && std::chrono::abs(local - *skipped) < 24h) {
      return table.bad_cell(row, column,
                            fmt::format("never happened in {}: the logger's clock ignores daylight saving. Give its "
                                        "fixed offset, as in --timezone UTC+01:00",
                                        zone.zone.name()));
    }
    skipped = local;
  }
  return {};
}

std::string describe_dates(const Stamp& stamp, DateOrder order) {
  if (stamp.counted) return stamp.offset ? "Unix time" : "spreadsheet day numbers";
  constexpr std::array<std::string_view, 3> words{"day first", "month first", "year first"};
  return std::string(words.at(static_cast<std::size_t>(stamp.order.value_or(order))));
}

}  // namespace

Result<TimeColumn> read_times(const Table& table, std::size_t column, const ReadOptions& options,
                              std::optional<std::size_t> clock_column, UnreadableTimes policy) {
  auto order = order_of_format(options.date_format);
  if (!order && !options.date_format.empty() && options.date_format.find('%') == std::string::npos) {
    return bad_input("--date-format \"{}\" is not dmy, mdy, ymd or a pattern such as \"%d/%m/%Y %H:%M\"",
                     printable(options.date_format));
  }
  const auto farm_zone = PONDWATCH_TRY(find_file_zone("", options)).zone;
  UnreadableStamps unreadable(table, policy);
  auto stamps = PONDWATCH_TRY(read_stamps(table, column, options, farm_zone, unreadable));
  if (clock_column) PONDWATCH_TRY(add_clocks(table, column, *clock_column, farm_zone, stamps, unreadable));
  PONDWATCH_TRY(unreadable.unless_all(stamps));
  PONDWATCH_TRY(check_not_half_converted(table, column, stamps));
  if (!order) order = PONDWATCH_TRY(settle_date_order(table, column, stamps));

  TimeColumn result{.times = std::vector<std::optional<Time>>(table.rows()),
                    .zone = farm_zone,
                    .unreadable_rows = std::move(unreadable.rows)};
  bool has_local = false;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const auto& stamp = stamps[row];
    if (!stamp) continue;
    const auto day = stamp->day(*order);
    if (!day)
      return table.bad_cell(row, column, fmt::format("is no date when read {}", describe_dates(*stamp, *order)));
    result.times[row] = Time{day->time_since_epoch()} + stamp->clock.value_or(0ms) - stamp->offset.value_or(0ms);
    result.has_clock = result.has_clock || stamp->clock;
    has_local = has_local || !stamp->offset;
    if (!result.description.empty()) continue;
    result.description = describe_dates(*stamp, *order);
    if (options.timezone.empty() && stamp->offset.value_or(0ms) != 0ms) {
      result.zone = zone_at_offset(*stamp->offset).value_or(farm_zone);
    }
  }
  if (!has_local) {
    result.description += result.description.ends_with("first") ? ", with its own offset from UTC" : ", in UTC";
    return result;
  }
  const auto heading = table.heading(column) + (clock_column ? " " + table.heading(*clock_column) : "");
  const auto zone = find_file_zone(heading, options);
  if (!zone) return fail(zone.error().during(table.source()));
  PONDWATCH_TRY(apply_zone(table, column, stamps, *zone, result.times));
  result.zone = zone->zone;
  result.zone_assumed = zone->assumed;
  result.description += ", " + zone->description;
  return result;
}

}  // namespace pondwatch
