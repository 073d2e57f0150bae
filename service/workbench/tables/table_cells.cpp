// A table's columns as numbers or labels.
#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "proto/base/strings.hpp"
#include "service/workbench/tables/heading.hpp"
#include "service/workbench/tables/table.hpp"

namespace pondwatch {
namespace {

// A data frame with a blank in a column of ids saves them all as 2.0, 3.0.
std::string_view without_point_zero(std::string_view label) {
  const auto digits = label.find_first_not_of("0123456789");
  return digits > 0 && digits != label.npos && label.substr(digits) == ".0" ? label.substr(0, digits) : label;
}

struct CellNumber {
  std::string_view text;
  SpelledNumber number;
  std::string_view unit;

  explicit CellNumber(std::string_view cell) : text(cell), number(read_number(cell)) {
    if (value()) return;
    const auto parts = split_off_unit(cell);
    text = parts.number;
    unit = parts.unit;
    number = read_number(text);
  }
  [[nodiscard]] std::optional<double> value() const {
    return number.with_point ? number.with_point : number.with_comma;
  }
};

// "harvest_kg" ends in "kg", and "Temp (°C)" in "°C".
bool ends_in_unit(const Heading& heading, std::string_view unit) {
  const auto key = name_key(unit);
  if (key == "%") return heading.has({"%", "pct", "percent"});
  std::string last_words;
  for (auto word = heading.words().rbegin(); word != heading.words().rend() && last_words.size() < key.size(); ++word) {
    last_words.insert(0, *word);
  }
  return !key.empty() && last_words == key;
}

}  // namespace

Result<Measures> Table::measures(std::size_t column) const {
  constexpr std::size_t most_units = 50;
  Measures read{.values = std::vector(rows(), std::numeric_limits<double>::quiet_NaN()),
                .unit_of_row = std::vector<std::uint8_t>(rows())};
  std::vector<std::uint32_t> two_ways;
  DecimalEvidence own;
  for (std::uint32_t row = 0; row < rows(); ++row) {
    const auto text = cell(row, column);
    if (is_blank_cell(text)) continue;
    const CellNumber found(text);
    const auto unit = static_cast<std::size_t>(std::ranges::find(read.units, found.unit) - read.units.begin());
    if (!found.value() || unit == most_units) {
      read.unreadable_rows.push_back(row);
      continue;
    }
    if (unit == read.units.size()) read.units.emplace_back(found.unit);
    read.values[row] = *found.value();
    read.unit_of_row[row] = static_cast<std::uint8_t>(unit);
    own.add(found.number);
    if (found.number.with_comma && found.number.with_comma != found.value()) two_ways.push_back(row);
  }
  // 1,234 and 1.234 follow the rest of their column, else the rest of the file. A point is never taken for a
  // thousands mark: among decimal commas it is as likely a slip.
  const auto marks = own.point || own.comma ? own : decimals_;
  for (const auto row : two_ways) {
    const CellNumber found(cell(row, column));
    const bool has_comma = found.text.find(',') != std::string_view::npos;
    const bool commas_only = marks.comma && !marks.point;
    const bool points_expected = grid_.separator() == ',' || grid_.separator() == workbook_separator;
    if (has_comma ? marks.point == marks.comma : commas_only && (own.comma || !points_expected)) {
      return bad_cell(row, column,
                      "is ambiguous: its mark may be a decimal or a thousands separator. Save the file "
                      "with decimal points and no thousands separators");
    }
    if (has_comma && commas_only) read.values[row] = *found.number.with_comma;
  }
  return read;
}

Result<std::vector<std::optional<double>>> Table::numbers(std::size_t column) const {
  const auto read = PONDWATCH_TRY(measures(column));
  if (!read.unreadable_rows.empty()) return bad_cell(read.unreadable_rows.front(), column, "is not a number");
  const Heading words(heading(column));
  for (std::size_t unit = 1; unit < read.units.size(); ++unit) {
    if (ends_in_unit(words, read.units[unit])) continue;
    const auto row = static_cast<std::size_t>(std::ranges::find(read.unit_of_row, unit) - read.unit_of_row.begin());
    return bad_cell(row, column, "is not a number, or has a unit that the column's name does not end in");
  }
  std::vector<std::optional<double>> values(rows());
  for (std::size_t row = 0; row < rows(); ++row) {
    if (!std::isnan(read.values[row])) values[row] = read.values[row];
  }
  return values;
}

Result<std::vector<std::optional<double>>> Table::numbers(std::string_view name) const {
  return numbers(PONDWATCH_TRY(column(name)));
}

std::optional<Labels> Table::labels(std::size_t column, std::size_t most) const {
  struct Spelling {
    std::uint32_t label = 0;
    std::size_t uses = 0;
  };
  std::unordered_map<std::string_view, Spelling> spellings;
  std::unordered_map<std::string, std::uint32_t> label_of_key;
  std::vector<std::size_t> most_uses{0};
  Labels labels;
  for (std::size_t row = 0; row < rows(); ++row) {
    const auto text = without_point_zero(cell(row, column));
    // As a label, "none" is a word like any other.
    if (is_blank_cell(text) && lower(text) != "none") {
      labels.of_row.push_back(0);
      continue;
    }
    auto& spelling = spellings[text];
    if (spelling.uses++ == 0) {
      if (spellings.size() > most) return std::nullopt;
      spelling.label = label_of_key.try_emplace(label_key(text), labels.names.size()).first->second;
      labels.names.resize(label_of_key.size() + 1);
      most_uses.resize(labels.names.size());
    }
    if (spelling.uses > most_uses[spelling.label]) {
      most_uses[spelling.label] = spelling.uses;
      labels.names[spelling.label] = text;
    }
    labels.of_row.push_back(spelling.label);
  }
  return labels;
}

Result<std::vector<std::string>> Table::texts(std::size_t column) const {
  const auto found = labels(column).value();
  std::vector<std::string> values(rows());
  for (std::size_t row = 0; row < rows(); ++row) {
    values[row] = found.names[found.of_row[row]];
    if (!is_utf8(values[row])) return bad_cell(row, column, "cannot be read");
  }
  return values;
}

Result<std::vector<std::string>> Table::texts(std::string_view name) const {
  return texts(PONDWATCH_TRY(column(name)));
}

}  // namespace pondwatch
