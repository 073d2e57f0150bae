#include "service/workbench/planning/input_tables.hpp"

#include <chrono>
#include <functional>
#include <map>
#include <set>

#include "proto/base/strings.hpp"
#include "proto/system/log.hpp"
#include "service/workbench/tables/time_column.hpp"

namespace pondwatch::planning {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

// Every month gets a twelfth, so that a date compares rightly with a label such as 2018-07.
double fractional_year(LocalTime time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const double days = static_cast<unsigned>(date.day()) - 1 + to_days(time - day);
  return static_cast<int>(date.year()) + (static_cast<unsigned>(date.month()) - 1 + days / 31) / 12;
}

// "2019-Q3" is the numbers 2019 and 3, and the letter q.
struct PeriodLabel {
  Column numbers;
  std::string letters;

  explicit PeriodLabel(std::string_view text) {
    bool in_number = false;
    for (const char character : lower(text)) {
      const bool digit = decimal_digits.find(character) != std::string_view::npos;
      if (digit && !in_number) numbers.push_back(0);
      if (digit) numbers.back() = 10 * numbers.back() + (character - '0');
      if (!digit && std::string_view(" -/._").find(character) == std::string_view::npos) letters += character;
      in_number = digit;
    }
  }

  // A year and its month, quarter, half or week, in either order. A season such as 2019/20 is its first year.
  [[nodiscard]] std::optional<double> part_of_year() const {
    static const std::map<std::string, double> parts{{"", 12}, {"m", 12}, {"q", 4}, {"h", 2}, {"w", 53}};
    if (numbers.size() != 2 || !parts.contains(letters)) return std::nullopt;
    const auto [year, part] =
        numbers[0] >= 1000 ? std::pair(numbers[0], numbers[1]) : std::pair(numbers[1], numbers[0]);
    if (year < 1000 || year > 9999) return std::nullopt;
    if (part >= 1 && part <= parts.at(letters)) return year + (part - 1) / parts.at(letters);
    if (part == year + 1 || part == std::fmod(year + 1, 100)) return year;
    return std::nullopt;
  }
};

// nullopt unless `parse` reads every cell that is not blank.
template <class Parse>
std::optional<Column> parse_period_labels(const Names& cells, Parse parse) {
  Column periods;
  for (const auto& cell : cells) {
    const std::optional<double> period = cell.empty() ? blank : parse(PeriodLabel(cell));
    if (!period) return std::nullopt;
    periods.push_back(*period);
  }
  return periods;
}

Column with_blanks(const std::vector<std::optional<double>>& cells) {
  Column column;
  for (const auto& cell : cells) column.push_back(cell.value_or(blank));
  return column;
}

Result<Column> read_table_periods(const Table& table, std::size_t column, const ReadOptions& options) {
  const auto numbers = table.numbers(column);
  if (numbers) return with_blanks(*numbers);
  const auto cells = PONDWATCH_TRY(table.texts(column));
  if (auto parts = parse_period_labels(cells, std::mem_fn(&PeriodLabel::part_of_year))) return *parts;

  const auto dates = read_times(table, column, options);
  if (dates) {
    Column periods;
    for (const auto& time : dates->times)
      periods.push_back(time ? fractional_year(dates->zone.to_local(*time)) : blank);
    return periods;
  }
  const PeriodLabel first(cells.front());
  const auto counted = parse_period_labels(cells, [&](const PeriodLabel& label) {
    return label.numbers.size() == 1 && label.letters == first.letters ? std::optional(label.numbers[0]) : std::nullopt;
  });
  if (counted) return *counted;
  return fail(parse_finite(cells.front()) || parse_finite(cells.back()) ? numbers.error() : dates.error());
}

}  // namespace

Result<InputTables> InputTables::read(const Names& files, const ReadOptions& options) {
  if (files.empty()) return bad_input("give at least one file");
  InputTables input;
  input.options_ = options;
  for (const auto& file : files) {
    const auto& table = input.tables_.emplace_back(PONDWATCH_TRY(Table::read(file, options)));
    for (const auto& note : table.notes()) log::info("{}: passed over {}", table.source(), note);
  }
  return input;
}

std::size_t InputTables::rows() const {
  std::size_t count = 0;
  for (const auto& table : tables_) count += table.rows();
  return count;
}

Result<Column> InputTables::numbers(std::string_view name, double least, double most) const {
  Column all;
  for (const auto& table : tables_) {
    for (const double value : with_blanks(PONDWATCH_TRY(table.numbers(name)))) {
      if (value < least) return bad_cell(all.size(), name, fmt::format("is under {:g}", least));
      if (value > most) return bad_cell(all.size(), name, fmt::format("is over {:g}", most));
      all.push_back(value);
    }
  }
  return all;
}

Result<Names> InputTables::texts(std::string_view name, const Names& known) const {
  std::map<std::string, std::string> spellings;
  for (const auto& word : known) spellings.emplace(lower(word), word);
  Names all;
  for (const auto& table : tables_) {
    for (const auto& cell : PONDWATCH_TRY(table.texts(name))) {
      all.push_back(spellings.emplace(lower(cell), cell).first->second);
    }
  }
  return all;
}

Result<bool> InputTables::holds_words(std::string_view name) const {
  if (numbers(name)) return false;
  const auto cells = PONDWATCH_TRY(texts(name));
  int lead = 0;
  for (const auto& cell : std::set(cells.begin(), cells.end())) {
    // "12 mg/L" and "<0.5" are numbers written badly, and must be reported as such.
    if (!cell.empty()) lead += cell.find_first_of(decimal_digits) == cell.find_first_not_of("+-.,<>~ ") ? -1 : 1;
  }
  return lead > 0;
}

Result<Column> InputTables::periods(std::string_view name) const {
  Column all;
  for (const auto& table : tables_) {
    const auto own = PONDWATCH_TRY(read_table_periods(table, PONDWATCH_TRY(table.column(name)), options_));
    all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

Failure InputTables::bad_cell(std::size_t row, std::string_view name, std::string_view problem) const {
  auto table = tables_.begin();
  for (; row >= table->rows(); ++table) row -= table->rows();
  return table->bad_cell(row, table->column(name).value_or(0), problem);
}

std::optional<double> parse_period(std::string_view text) {
  if (const auto number = parse_finite(text)) return number;
  if (const auto time = parse_rfc3339(fmt::format("{}T00:00:00Z", text)))
    return fractional_year(Zone().to_local(*time));
  return PeriodLabel(text).part_of_year();
}

}  // namespace pondwatch::planning
