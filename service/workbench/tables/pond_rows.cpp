#include "service/workbench/tables/pond_rows.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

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
  // One file after another, sorted by label.
  [[nodiscard]] bool comes_in_blocks() const { return runs_in_file == labels; }
  // Readings minutes apart, and then none for hours.
  [[nodiscard]] bool comes_in_rounds() const { return 4 * quick >= switches; }
  // In one pond, a reading is nearer to the one just before it than to an older one with its label.
  [[nodiscard]] bool follows_labels() const { return step_between > 1.5 * step_within; }
  [[nodiscard]] bool zigzags(double clear_difference) const {
    return step_between > std::max(3 * step_within, clear_difference);
  }
};

// Workers, gateways and counters take turns too. So the readings have to bear the labels out, the more clearly the less
// these look like the names of ponds.
bool tells_ponds_apart(const LeadSeries& series, const Labels& labels) {
  const Weave weave(series, labels);
  if (!weave.recurs()) return false;
  const bool zigzags = weave.zigzags(series.clear_difference);
  const bool regular = weave.takes_turns() || weave.comes_in_blocks();
  const auto names = std::span(labels.names).subspan(1);
  if (std::ranges::all_of(names, is_value_cell)) {
    const auto is_whole = [](const std::string& name) { return std::ranges::all_of(name, is_ascii_digit); };
    return regular && (zigzags || (std::ranges::all_of(names, is_whole) && weave.comes_in_rounds()));
  }
  constexpr std::size_t switches_beyond_chance = 10;
  if (!regular) return zigzags && weave.switches >= switches_beyond_chance;
  const auto is_like_p1 = [](const std::string& name) { return name.size() <= 3 && is_ascii_digit(name.back()); };
  return weave.follows_labels() || weave.comes_in_rounds() || weave.comes_in_blocks() ||
         std::ranges::all_of(names, is_like_p1);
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
  const bool overlapping = weave.recurs() && weave.takes_turns() && 3 * weave.labels <= weave.rows &&
                           (weave.zigzags(series.clear_difference) || weave.comes_in_rounds());
  std::optional<std::pair<std::uint32_t, std::uint32_t>> first;
  std::size_t clashes = 0;
  for (std::size_t index = 1; index < series.rows.size(); ++index) {
    const auto before = series.rows[index - 1];
    const auto row = series.rows[index];
    const bool clash = series.gap(before, row) == 0ms && series.step(before, row) > series.clear_difference;
    if (!clash && !(overlapping && series.gap(before, row) <= 1h && passes.of_row[before] != passes.of_row[row]))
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

// Of a column with one name in it, which need not be the pond's id.
Result<> take_only_pond(LogColumns& columns, std::size_t column, const Labels& labels, const RowIndexes& rows) {
  const auto& options = columns.options();
  const auto only = labels_in(rows, labels);
  const bool is_wanted = is_same_pond(labels.names[only.front()], options.pond);
  if (!is_wanted && options.pond_was_chosen && names_pond(Heading(columns.table().heading(column)))) {
    return bad_input("{}: {} names only {}, and not \"{}\" as --rows-of does", columns.table().source(),
                     columns.describe(column), list_labels(only, labels), printable(options.pond));
  }
  // A name that is written once stands at the top.
  const auto top = std::ranges::min(rows);
  if (!is_wanted && labels.of_row[top] == 0) {
    return columns.table().bad_cell(
        top, column,
        fmt::format("names no pond, but later rows name {}. Fill it in, or read them as one with "
                    "--column pond=",
                    list_labels(only, labels)));
  }
  columns.take(column, "pond", ": its only name is " + list_labels(only, labels));
  return {};
}

// True if a column settles it: what is left is one pond, whatever probes it has.
Result<bool> follow_named_columns(LogColumns& columns, RowIndexes& rows) {
  const auto& table = columns.table();
  std::map<std::size_t, Labels> found;
  for (std::size_t column = 0; column < table.written_columns(); ++column) {
    const Heading heading(table.heading(column));
    const bool says_so = columns.is_free(column) && (names_pond(heading) || names_site(heading));
    if (columns.is_named("pond") ? columns.named("pond") == column : says_so)
      found[column] = table.labels(column).value();
  }
  std::optional<std::size_t> chosen_by;
  for (const auto& [column, labels] : found) {
    if (chosen_by || labels_in(rows, labels).size() < 2) continue;
    if (PONDWATCH_TRY(keep_wanted_pond(columns, column, labels, rows))) chosen_by = column;
  }
  bool settled = columns.is_named("pond");
  for (const auto& [column, labels] : found) {
    const auto left = labels_in(rows, labels);
    settled = settled || (!left.empty() && names_pond(Heading(table.heading(column))));
    if (column == chosen_by || left.empty()) continue;
    if (left.size() > 1 && !chosen_by) return several_ponds(columns, column, labels, rows, "names");
    if (left.size() > 1) {
      return bad_input(
          "{}: among the rows of \"{}\", {} names several places: {}. If they are in one pond, add --column pond={}; "
          "otherwise make a file for each",
          table.source(), printable(columns.options().pond), columns.describe(column), list_labels(left, labels),
          *chosen_by + 1);
    }
    if (!chosen_by) PONDWATCH_TRY(take_only_pond(columns, column, labels, rows));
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
  // Without a time of day, the rows of one date may as well be its morning and evening.
  if (const auto clash = log.has_clock ? find_clash(series) : std::nullopt) {
    return bad_input(
        "{}: rows {} and {}, and many more, give different values for the same time or overlap, as several ponds "
        "would. Name "
        "the column that tells them apart with --column pond=NAME, or read them as one with --column pond=",
        table.source(), table.line(clash->first), table.line(clash->second));
  }
  return rows;
}

}  // namespace pondwatch
