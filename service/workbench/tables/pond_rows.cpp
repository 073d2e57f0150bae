#include "service/workbench/tables/pond_rows.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "proto/base/strings.hpp"
#include "service/workbench/tables/column_names.hpp"

namespace pondwatch {
namespace {

using RowIndexes = std::vector<std::uint32_t>;

// The readings of one quantity, by rising time. Probes of one pond may each have a label, but do not measure the same.
struct LeadSeries {
  const LogValues& log;
  const RowValues* values = nullptr;
  double clear_difference = 0;  // More than water changes between two readings that are close in time.
  RowIndexes rows;

  LeadSeries(const LogValues& all, const RowIndexes& candidates) : log(all) {
    const auto try_with = [&](const RowValues& some, double difference) {
      if (!rows.empty() || some.empty()) return;
      values = &some;
      clear_difference = difference;
      std::ranges::copy_if(candidates, std::back_inserter(rows), [&](auto row) { return !std::isnan(some[row]); });
    };
    try_with(log.values[Quantity::oxygen], 0.3);
    try_with(log.saturation, 0.04);
    for (const auto quantity : measured_quantities)
      try_with(log.values[quantity], facts(quantity).probes_may_differ / 5);
  }
  [[nodiscard]] Millis gap(std::uint32_t earlier, std::uint32_t later) const {
    return *log.times[later] - *log.times[earlier];
  }
  [[nodiscard]] double step(std::uint32_t a, std::uint32_t b) const { return std::abs((*values)[a] - (*values)[b]); }
};

// How a column's labels follow each other in time.
struct Weave {
  std::size_t rows = 0;
  std::size_t labels = 0;
  std::size_t runs_in_file = 0;  // Of rows with one label, in the file's own order.
  std::size_t switches = 0;      // From one label to another, in order of time.
  std::size_t close = 0;         // Switches within an hour, and to another value.
  std::size_t quick = 0;         // Those that are short beside the label's own interval.
  double step_between = 0;       // The mean change at a switch,
  double step_within = 0;        // and from a label's own last reading.

  Weave(const LeadSeries& series, const Labels& column) {
    std::vector<std::optional<std::uint32_t>> last_of(column.names.size());
    std::optional<std::uint32_t> before;
    for (const auto row : series.rows) {
      const auto label = column.of_row[row];
      if (label == 0) continue;
      ++rows;
      runs_in_file += row == 0 || column.of_row[row - 1] != label;
      const auto own = std::exchange(last_of[label], row);
      const auto other = std::exchange(before, row);
      labels += !own;
      if (own) step_within += series.step(*own, row);
      if (other == own || !other) continue;
      ++switches;
      step_between += series.step(*other, row);
      if (series.gap(*other, row) > 1h || series.step(*other, row) == 0) continue;
      ++close;
      quick += own && 2 * std::ssize(column.names) * series.gap(*other, row) < series.gap(*own, row);
    }
    step_between /= static_cast<double>(std::max<std::size_t>(switches, 1));
    step_within /= static_cast<double>(std::max<std::size_t>(rows - labels, 1));
  }

  // Labels that come back, and lie close together in time. Morning and evening take turns too, but hours apart.
  [[nodiscard]] bool recurs() const { return labels >= 2 && switches > labels && 3 * close >= switches; }
  // Chance would leave twice as many neighbours with the same label.
  [[nodiscard]] bool takes_turns() const {
    return 3 * labels <= 2 * rows && 2 * labels * (rows - 1 - switches) <= rows;
  }
  [[nodiscard]] bool zigzags(double clear_difference) const {
    return step_between > std::max(3 * step_within, clear_difference);
  }
};

// Whole numbers may as well be a counter or a signal strength, so their readings have to bear them out.
bool tells_ponds_apart(const LeadSeries& series, const Labels& labels) {
  const auto words = std::span(labels.names).subspan(1);
  const bool numbers = std::ranges::all_of(words, is_value_cell);
  const auto is_whole = [](const std::string& word) { return std::ranges::all_of(word, is_ascii_digit); };
  if (numbers && !std::ranges::all_of(words, is_whole)) return false;
  const Weave weave(series, labels);
  if (!weave.recurs()) return false;
  const bool zigzags = weave.zigzags(series.clear_difference);
  if (numbers)
    return (weave.takes_turns() || weave.runs_in_file == weave.labels) &&
           (zigzags || 4 * weave.quick >= weave.switches);
  return weave.takes_turns() || weave.runs_in_file == weave.labels || (zigzags && weave.switches >= 10);
}

// A new label wherever time steps back, as it does where files were joined.
Labels passes_through_time(const LeadSeries& series) {
  auto in_file = series.rows;
  std::ranges::sort(in_file);
  Labels passes{.names = {"", "pass"}, .of_row = RowIndexes(series.log.times.size())};
  for (std::size_t index = 0; index < in_file.size(); ++index) {
    if (index > 0 && series.gap(in_file[index - 1], in_file[index]) < 0ms) passes.names.emplace_back();
    passes.of_row[in_file[index]] = static_cast<std::uint32_t>(passes.names.size() - 1);
  }
  return passes;
}

// Two rows that cannot be of the same water, if there are many such.
std::optional<std::pair<std::uint32_t, std::uint32_t>> find_clash(const LeadSeries& series) {
  const auto passes = passes_through_time(series);
  const Weave weave(series, passes);
  const bool overlapping = weave.recurs() && weave.takes_turns() && weave.zigzags(series.clear_difference);
  std::optional<std::pair<std::uint32_t, std::uint32_t>> first;
  std::size_t clashes = 0;
  for (std::size_t index = 1; index < series.rows.size(); ++index) {
    const auto before = series.rows[index - 1];
    const auto row = series.rows[index];
    if (series.step(before, row) <= series.clear_difference || (series.gap(before, row) > 0ms && !overlapping))
      continue;
    if (++clashes == 1) first = std::pair(before, row);
  }
  return clashes >= 2 && 5 * clashes >= series.rows.size() ? first : std::nullopt;
}

std::vector<std::uint32_t> labels_in(const RowIndexes& rows, const Labels& labels) {
  std::vector<bool> seen(labels.names.size());
  std::vector<std::uint32_t> found;
  for (const auto row : rows) {
    const auto label = labels.of_row[row];
    if (label != 0 && !seen[label]) found.push_back(label);
    seen[label] = true;
  }
  return found;
}

std::string list_labels(const std::vector<std::uint32_t>& some, const Labels& labels) {
  constexpr std::size_t most_listed = 8;
  std::vector<std::string> names;
  for (const auto label : std::span(some).first(std::min(some.size(), most_listed))) {
    names.push_back(fmt::format("\"{}\"", printable(labels.names[label], 40)));
  }
  return fmt::format("{}{}", fmt::join(names, ", "), some.size() > most_listed ? " and more" : "");
}

// Of a column with several labels. False if none of them is the wanted pond.
Result<bool> keep_wanted_pond(LogColumns& columns, std::size_t column, const Labels& labels, RowIndexes& rows) {
  const auto& pond = columns.options().pond;
  std::vector<bool> wanted(labels.names.size());
  auto others = labels_in(rows, labels);
  for (const auto label : others) wanted[label] = is_same_pond(labels.names[label], pond);
  if (std::erase_if(others, [&](auto label) { return wanted[label]; }) == 0) return false;
  // A spreadsheet saves merged cells with the name in their first row alone.
  const auto unnamed = std::ranges::find_if(rows, [&](auto row) { return labels.of_row[row] == 0; });
  if (unnamed != rows.end()) {
    return columns.table().bad_cell(*unnamed, column, "names no pond, in a file of several. Fill in every row's pond");
  }
  const auto left_out = std::erase_if(rows, [&](auto row) { return !wanted[labels.of_row[row]]; });
  columns.take(column, "pond", fmt::format(": only the rows of \"{}\"", printable(pond)));
  if (left_out > 0) {
    columns.description.push_back(
        fmt::format("kept out: {} of other ponds: {}", count_of(left_out, "row"), list_labels(others, labels)));
  }
  return true;
}

Failure several_ponds(const LogColumns& columns, std::size_t column, const Labels& labels, const RowIndexes& rows,
                      std::string_view verb) {
  const bool garbled = !std::ranges::all_of(labels.names, is_utf8);
  return bad_input(
      "{}: {} {} several ponds: {}. Choose one with --rows-of NAME{}, or read them as one with --column pond=",
      columns.table().source(), columns.describe(column), verb, list_labels(labels_in(rows, labels), labels),
      garbled ? " and --encoding" : "");
}

// True if a column settles it: what is left is one pond, whatever probes it has.
Result<bool> follow_named_columns(LogColumns& columns, RowIndexes& rows) {
  const auto& table = columns.table();
  std::vector<std::pair<std::size_t, Labels>> found;
  for (std::size_t column = 0; column < table.written_columns(); ++column) {
    const Heading heading(table.heading(column));
    const bool says_so = columns.is_free(column) && (names_pond(heading) || names_site(heading));
    if (columns.is_named("pond") ? columns.named("pond") == column : says_so)
      found.emplace_back(column, table.labels(column).value());
  }
  for (const auto& [column, labels] : found) {
    if (labels_in(rows, labels).size() > 1) PONDWATCH_TRY(keep_wanted_pond(columns, column, labels, rows));
  }
  bool settled = columns.is_named("pond");
  for (const auto& [column, labels] : found) {
    const auto left = labels_in(rows, labels);
    const bool is_pond = names_pond(Heading(table.heading(column)));
    const bool chosen =
        !columns.is_free(column) && !left.empty() && is_same_pond(labels.names[left.front()], columns.options().pond);
    if (left.size() > 1 && !chosen) return several_ponds(columns, column, labels, rows, "names");
    if (left.size() == 1 && columns.is_free(column))
      columns.take(column, "pond", ": every row is of " + list_labels(left, labels));
    settled = settled || (is_pond && !left.empty());
  }
  return settled;
}

}  // namespace

bool is_same_pond(std::string_view label, std::string_view pond) {
  const auto key = [](std::string_view text) {
    const auto plain = label_key(text);
    std::string joined;
    for (std::size_t at = 0; at < plain.size(); ++at) {
      const bool is_gap = plain[at] == ' ' || plain[at] == '-' || plain[at] == '_';
      const bool parts_numbers =
          at > 0 && is_ascii_digit(plain[at - 1]) && at + 1 < plain.size() && is_ascii_digit(plain[at + 1]);
      if (!is_gap || parts_numbers) joined += is_gap ? '-' : plain[at];
    }
    return joined;
  };
  return !pond.empty() && key(label) == key(pond);
}

Result<RowIndexes> rows_of_pond(LogColumns& columns, RowIndexes rows, const LogValues& log) {
  constexpr std::size_t most_ponds = 1000;
  const auto& table = columns.table();
  if (PONDWATCH_TRY(follow_named_columns(columns, rows))) return rows;
  const LeadSeries series(log, rows);
  for (std::size_t column = 0; column < table.written_columns(); ++column) {
    const Heading heading(table.heading(column));
    if (!columns.is_free(column) || rank_time_name(heading) != 0 ||
        heading.has({"minute", "second", "sec", "flag", "status"}))
      continue;
    const auto labels = table.labels(column, most_ponds);
    if (!labels || !tells_ponds_apart(series, *labels)) continue;
    if (PONDWATCH_TRY(keep_wanted_pond(columns, column, *labels, rows))) return rows;
    return several_ponds(columns, column, *labels, rows, "takes turns in time as if it named");
  }
  if (const auto clash = find_clash(series)) {
    return bad_input(
        "{}: rows {} and {}, and many more, give different values for the same time, as several ponds would. Name "
        "the column that tells them apart with --column pond=NAME, or read them as one with --column pond=",
        table.source(), table.line(clash->first), table.line(clash->second));
  }
  return rows;
}

}  // namespace pondwatch
