#include "service/workbench/tables/date_order.hpp"

#include <algorithm>
#include <vector>

#include "proto/base/strings.hpp"

namespace pondwatch {
namespace {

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
    return (trial.order == DateOrder::ymd) != year_first && trial.span() > 4 * shortest.span() + 300 * 24h;
  });
}

}  // namespace

std::optional<DateOrder> order_of_format(std::string_view format) {
  std::string letters;
  const bool pattern = format.find('%') != std::string_view::npos;
  for (std::size_t at = 0; at < format.size(); ++at) {
    if (pattern && (at == 0 || format[at - 1] != '%')) continue;
    const auto code = pattern ? std::string(1, format[at]) : lower(format.substr(at, 1));
    const std::string_view field = is_one_of(code, {"d", "e"})        ? "d"
                                   : is_one_of(code, {"m", "b", "B"}) ? "m"
                                   : is_one_of(code, {"y", "Y"})      ? "y"
                                   : code == "F"                      ? "ymd"
                                   : code == "D"                      ? "mdy"
                                                                      : "";
    if (letters.find(field) == std::string::npos) letters += field;
  }
  return parse_enum<DateOrder>(std::array<std::string_view, 3>{"dmy", "mdy", "ymd"}, letters);
}

Result<DateOrder> settle_date_order(const Table& table, std::size_t column,
                                    std::span<const std::optional<Stamp>> stamps) {
  std::vector<OrderTrial> trials{{DateOrder::dmy}, {DateOrder::mdy}, {DateOrder::ymd}};
  std::vector<std::size_t> open_rows;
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
    if (open_rows.empty() || stamps[open_rows.back()]->parts != stamp->parts) ++changes_of_day;
    dotted = dotted && stamp->dotted;
    open_rows.push_back(row);
  }
  if (open_rows.empty()) return DateOrder::ymd;

  const auto hint = order_in_heading(table.heading(column));
  if (hint && std::ranges::find(trials, *hint, &OrderTrial::order) != trials.end()) return *hint;
  settle_year_position(trials, open_rows.size() > 2 * changes_of_day);
  // Nobody writes the month first with dots.
  if (dotted && trials.front().order == DateOrder::dmy) {
    std::erase_if(trials, [](const OrderTrial& trial) { return trial.order == DateOrder::mdy; });
  }
  for (const auto row : open_rows) {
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

}  // namespace pondwatch
