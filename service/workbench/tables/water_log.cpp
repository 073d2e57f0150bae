#include "service/workbench/tables/water_log.hpp"

#include <algorithm>
#include <array>

#include "proto/base/strings.hpp"
#include "service/workbench/tables/log_columns.hpp"

namespace pondwatch {
namespace {

std::vector<std::string_view> water_log_fields() {
  std::vector<std::string_view> fields;
  for (const auto quantity : measured_quantities) fields.push_back(name(quantity));
  fields.emplace_back("pond");
  return fields;
}

// Several ponds' readings must not be taken for one pond's. The result says which rows are the wanted pond's.
Result<std::vector<bool>> rows_of_pond(const Table& table, const NamedColumns& named, const ReadOptions& options,
                                       std::vector<std::string>& description) {
  std::optional<std::size_t> column;
  for (const auto* name : {"pond", "pond id", "pond name", "pond no", "pond number", "tank", "tank id", "tank name",
                           "tank no", "tank number", "池塘", "塘号", "池号"}) {
    if (!column) column = table.find(name);
  }
  if (const auto given = named.find("pond"); given != named.end()) column = given->second;
  std::vector<bool> wanted(table.rows(), true);
  if (!column) return wanted;

  const auto own = lower(options.pond);
  std::string_view first;
  std::string_view second;
  std::optional<std::size_t> unnamed;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const auto pond = table.cell(row, *column);
    if (pond.empty() && !unnamed) unnamed = row;
    if (first.empty()) first = pond;
    if (second.empty() && lower(pond) != lower(first)) second = pond;
    wanted[row] = !pond.empty() && lower(pond) == own;
  }
  if (second.empty()) return std::vector<bool>(table.rows(), true);
  if (std::find(wanted.begin(), wanted.end(), true) == wanted.end()) {
    return bad_input(
        "{}: {} names several ponds, such as \"{}\" and \"{}\". Make a file for each, or read them as one "
        "with --column pond=",
        table.source(), describe_column(table, *column), printable(first), printable(second));
  }
  // A spreadsheet saves merged cells with the name in their first row alone.
  if (unnamed)
    return table.bad_cell(*unnamed, *column, "names no pond, in a file of several. Fill in every row's pond");
  description.push_back(
      fmt::format("pond: {}: only the rows of \"{}\"", describe_column(table, *column), printable(options.pond)));
  return wanted;
}

// A header in a Chinese code page can leave "pH" readable and hide the oxygen column.
Result<> check_quantities_found(const Table& table, const NamedColumns& named, const WaterLog& log) {
  if (std::ranges::none_of(log.present.items, [](bool present) { return present; })) {
    std::string passed_over;
    for (const auto& line : log.description) {
      if (line.starts_with("passed over: column")) passed_over += "; " + line;
    }
    return bad_input("{}: no column of {} found{}. Name them, as in --column do_mg_l=NAME. The columns are {}",
                     table.source(), measured_quantity_names(), passed_over, table.list_columns());
  }
  const auto settled = [&](Quantity quantity) { return log.present[quantity] || named.contains(name(quantity)); };
  const auto garbled = [](const std::string& name) { return std::ranges::count(name, '?') > 1; };
  if (std::ranges::all_of(forecast_quantities, settled) || std::ranges::none_of(table.names(), garbled)) return {};
  return bad_input("{}: some names in the header cannot be read. The columns are {}", table.source(),
                   table.list_columns());
}

bool has_only_zeros(const Table& table, std::size_t row) {
  for (std::size_t column = 0; column < table.columns(); ++column) {
    const auto number = read_number(table.cell(row, column));
    if (number.with_point.value_or(0) != 0 || number.with_comma.value_or(0) != 0) return false;
  }
  return true;
}

void count_faults(const Table& table, std::size_t row, const Values& values, KeptOut& counts) {
  // 0 °C is possible, so screening removes it only as part of a reset.
  Reading reading{.values = values};
  screen(reading);
  if (all_zero(values) || (values[Quantity::temperature] == 0.0 && !reading.values[Quantity::temperature])) {
    ++(has_only_zeros(table, row) ? counts.all_zero_rows : counts.other_resets);
    return;
  }
  for (const auto quantity : measured_quantities) {
    const auto value = values[quantity];
    if (value && !possible(quantity, *value)) ++(*value > 0 ? counts.too_high : counts.too_low)[quantity];
  }
}

// Probes polled together may each have a row, so a quantity's first value wins, not the first row as a whole.
// Takes sorted rows, and returns how many of them repeated a quantity.
std::size_t join_equal_times(std::vector<TimedValues>& rows) {
  std::size_t repeats = 0;
  std::size_t last = 0;
  for (std::size_t row = 1; row < rows.size(); ++row) {
    if (rows[row].time != rows[last].time) {
      rows[++last] = rows[row];
      continue;
    }
    auto& joined = rows[last].values;
    const auto& later = rows[row].values;
    // Beside another probe's values, a device's reset would pass for water without oxygen.
    const bool reset = all_zero(joined) || all_zero(later);
    bool repeated = reset;
    for (const auto quantity : measured_quantities) {
      repeated = repeated || (joined[quantity] && later[quantity]);
      if (!reset && !joined[quantity]) joined[quantity] = later[quantity];
    }
    if (repeated) ++repeats;
  }
  rows.resize(last + 1);
  return repeats;
}

void describe_kept_out(WaterLog& log) {
  const auto add = [&](std::size_t count, std::string_view one, std::string_view many, std::string_view rest) {
    if (count > 0) log.description.push_back(fmt::format("kept out: {} {}{}", count, count == 1 ? one : many, rest));
  };
  const auto& counts = log.kept_out;
  add(counts.repeated_times, "repeated time", "repeated times", " (the first value wins)");
  add(counts.empty_rows, "row", "rows", " without a time or without a value");
  add(counts.all_zero_rows, "all-zero row", "all-zero rows", " (device resets)");
  add(counts.other_resets, "row", "rows", " with zeros for the water beside other numbers (device resets)");
  for (const auto quantity : measured_quantities) {
    add(counts.too_high[quantity], "value", "values", fmt::format(" of {} too high to be possible", name(quantity)));
    add(counts.too_low[quantity], "value", "values", fmt::format(" of {} too low to be possible", name(quantity)));
  }
}

}  // namespace

Result<WaterLog> read_water_log(const Path& path, const ReadOptions& options) {
  return read_water_log(PONDWATCH_TRY(Table::read(path, options)), options);
}

Result<WaterLog> read_water_log(const Table& table, const ReadOptions& options) {
  WaterLog log{.description = describe_layout(table)};
  const auto named = PONDWATCH_TRY(read_named_columns(table, options, water_log_fields()));
  const auto times = PONDWATCH_TRY(read_log_times(table, named, options, log.description));
  log.zone = times.zone;
  log.zone_assumed = times.zone_assumed;
  log.rows.resize(table.rows());
  for (const auto quantity : measured_quantities) {
    const auto values = PONDWATCH_TRY(read_quantity(table, named, quantity, log.description));
    log.present[quantity] = !values.empty();
    if (values.empty() && !facts(quantity).changes_slowly) {
      log.description.push_back(fmt::format("{0}: not found (--column {0}=NAME names it)", name(quantity)));
    }
    for (std::size_t row = 0; row < values.size(); ++row) log.rows[row].values[quantity] = values[row];
  }
  PONDWATCH_TRY(check_quantities_found(table, named, log));
  const auto wanted = PONDWATCH_TRY(rows_of_pond(table, named, options, log.description));

  std::size_t kept = 0;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (!wanted[row]) continue;
    const auto values = log.rows[row].values;
    if (!times.times[row] || !any_known(values)) {
      ++log.kept_out.empty_rows;
      continue;
    }
    count_faults(table, row, values, log.kept_out);
    log.rows[kept++] = {*times.times[row], values};
  }
  if (kept == 0) return bad_input("{}: no row has both a time and a value", table.source());
  log.rows.resize(kept);
  if (!std::ranges::is_sorted(log.rows, {}, &TimedValues::time))
    std::ranges::stable_sort(log.rows, {}, &TimedValues::time);
  log.kept_out.repeated_times = join_equal_times(log.rows);
  if (!times.has_clock && log.kept_out.repeated_times > 0) {
    return bad_input(
        "{}: several rows share a date and have no time of day; name its column with --column clock=NAME. "
        "The columns are {}",
        table.source(), table.list_columns());
  }
  describe_kept_out(log);
  return log;
}

void drop_misdated(WaterLog& log, Time now) {
  constexpr Time earliest = std::chrono::sys_days(std::chrono::year(1980) / 1 / 1);
  const auto early = std::erase_if(log.rows, [&](const TimedValues& row) { return row.time < earliest; });
  if (early > 0) log.description.push_back(fmt::format("kept out: {} of the rows, dated before 1980", early));
  // A box that has just booted in 1970 cannot tell what lies in the future.
  const auto late =
      std::erase_if(log.rows, [&](const TimedValues& row) { return now > earliest && row.time > now + 5min; });
  if (late == 0) return;
  log.description.push_back(
      fmt::format("kept out: {} of the rows, dated after now ({}); check --timezone and both clocks", late,
                  rfc3339(std::chrono::floor<std::chrono::seconds>(now))));
}

std::vector<TimedValues> screened(std::vector<TimedValues> rows) {
  for (auto& row : rows) {
    Reading reading{.values = row.values};
    screen(reading);
    row.values = reading.values;
  }
  std::erase_if(rows, [](const TimedValues& row) { return !any_known(row.values); });
  return rows;
}

}  // namespace pondwatch
