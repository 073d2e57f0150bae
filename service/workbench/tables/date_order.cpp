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
    const bool year_elsewhere = (trial.order == DateOrder::ymd) != year_first;
    return year_elsewhere && trial.span() > 4 * shortest.span() + 300 * 24h;
  });
}

}  // namespace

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

Result<DateOrder> settle_date_order(const Table& table, std::size_t column,
                                    std::span<const std::optional<Stamp>> stamps) {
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

}  // namespace pondwatch
