#include "service/workbench/feed_import/crop_rows.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "proto/base/strings.hpp"
#include "service/farm/feeding/wording.hpp"
#include "service/workbench/tables/pond_rows.hpp"

namespace pondwatch::feed_import {
namespace {

using FileRows = std::vector<std::size_t>;

Result<FileRows> file_rows_of(const FeedLog& log, std::string_view pond, Notes& notes) {
  constexpr std::size_t names_shown = 8;
  std::set<std::string> names;
  for (const auto& row : log.rows) names.insert(row.pond);
  auto wanted = names;
  std::erase_if(wanted, [&](const std::string& name) { return !is_same_pond(name, pond); });
  FileRows rows;
  for (std::size_t row = 0; row < log.rows.size(); ++row) {
    if (names.size() == 1 || wanted.contains(log.rows[row].pond)) rows.push_back(row);
  }
  if (rows.empty()) {
    std::vector<std::string> shown;
    for (const auto& name : names) {
      if (shown.size() < names_shown) shown.push_back('"' + printable(name) + '"');
    }
    return bad_input(R"(none of its {} ponds is "{}"; it has {}{}. Choose one with --rows-of NAME)", names.size(),
                     printable(pond), fmt::join(shown, ", "), names.size() > names_shown ? " and more" : "");
  }
  if (names.size() == 1 && wanted.empty()) {
    notes.push_back(
        fmt::format(R"(The log's only pond, "{}", is taken for "{}".)", printable(*names.begin()), printable(pond)));
  }
  note_left_out(notes, log.rows.size() - rows.size(), "of other ponds");
  return rows;
}

void drop_misdated_rows(const FeedLog& log, FileRows& rows, Time now, Notes& notes) {
  constexpr Time earliest = std::chrono::sys_days{std::chrono::year{2000} / 1 / 1};
  note_left_out(notes, std::erase_if(rows, [&](std::size_t row) { return log.rows[row].intake.time < earliest; }),
                "dated before 2000");
  note_left_out(notes, std::erase_if(rows, [&](std::size_t row) { return log.rows[row].intake.time > now; }),
                "dated in the future");
}

// Where most times are repeated, rows of one time are meals without a clock, or the kinds of feed in one meal.
// Elsewhere a repeat is a row that was pasted twice, or else there is no telling which of the two is right.
Result<std::vector<Intake>> join_repeated_times(const FeedLog& log, const FileRows& rows, Notes& notes) {
  std::set<Time> times;
  std::set<Time> repeated;
  for (const std::size_t row : rows) {
    if (!times.insert(log.rows[row].intake.time).second) repeated.insert(log.rows[row].intake.time);
  }
  const bool are_parts = 2 * repeated.size() > times.size();
  std::vector<Intake> joined;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const Intake& row = log.rows[rows[index]].intake;
    if (joined.empty() || joined.back().time != row.time) {
      joined.push_back(row);
    } else if (auto& feed_g = joined.back().feed_g; row.feed_g && (are_parts || !feed_g)) {
      feed_g = feed_g.value_or(0) + *row.feed_g;
    } else if (row.feed_g && row.feed_g != feed_g) {
      return bad_input("rows {} and {} have the same time and different feed. Add them into one row, or remove one",
                       log.table.line(rows[index - 1]), log.table.line(rows[index]));
    }
  }
  if (are_parts) {
    notes.push_back(fmt::format("Rows of the same time are added up: {} make {}.", rows.size(), joined.size()));
  } else {
    note_left_out(notes, rows.size() - joined.size(), "repeating another");
  }
  return joined;
}

// One mistyped weight is no new crop, so the weights on either side have to agree with it.
std::size_t start_of_last_crop(std::span<const Intake> rows) {
  constexpr double restocked_share = 0.4;
  std::vector<std::size_t> weighed;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row].mean_weight_g > 0) weighed.push_back(row);
  }
  const auto weight_g = [&](std::size_t index) {
    return rows[weighed[std::min(index, weighed.size() - 1)]].mean_weight_g;
  };
  for (std::size_t index = weighed.size(); index-- > 1;) {
    const Intake& before = rows[weighed[index - 1]];
    const Intake& row = rows[weighed[index]];
    const bool after_a_break = row.time - before.time > 7 * 24h;
    if (after_a_break && before.count > 0 && row.count > 2 * before.count) return weighed[index];
    const bool lighter = row.mean_weight_g < restocked_share * before.mean_weight_g;
    const bool stays_lighter =
        index >= 2 && index + 1 < weighed.size() && weight_g(index + 1) < restocked_share * weight_g(index - 2);
    if (lighter && (after_a_break || stays_lighter)) return weighed[index];
  }
  return 0;
}

}  // namespace

Result<PondIntake> last_crop_rows(const FeedLog& log, std::string_view pond, const Zone& zone, Time now, Notes& notes) {
  auto file_rows = PONDWATCH_TRY(file_rows_of(log, pond, notes));
  drop_misdated_rows(log, file_rows, now, notes);
  if (file_rows.empty()) {
    return bad_input("every row is dated before 2000 or after now, {}; check the dates and the clock",
                     zone.format(now));
  }
  std::ranges::stable_sort(file_rows, {}, [&](std::size_t row) { return log.rows[row].intake.time; });
  auto rows = PONDWATCH_TRY(join_repeated_times(log, file_rows, notes));
  const auto start = start_of_last_crop(rows);
  note_left_out(notes, start,
                fmt::format("of earlier crops, as the pond seems to be restocked on {}; a file of its own imports each",
                            zone.format(rows[start].time, "%F")));
  rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(start));
  return PondIntake{std::string(pond), std::move(rows), zone};
}

Result<> check_units(const PondIntake& rows) {
  // Fish in winter get 0.2% of their weight, and broodstock on fresh feed 50%. Larvae get more, and count as 1 g.
  constexpr double least_share = 0.0005;
  constexpr double most_share = 2;
  std::vector<Intake> odd;
  std::size_t fed = 0;
  for (const Intake& day : daily_totals(rows).meals) {
    const double feed_g = day.feed_g.value_or(0);
    if (feed_g * day.count * day.mean_weight_g == 0) continue;
    ++fed;
    if (feed_g < least_share * day.count * day.mean_weight_g ||
        feed_g > most_share * day.count * std::max(day.mean_weight_g, 1.0)) {
      odd.push_back(day);
    }
  }
  if (2 * odd.size() <= fed) return {};
  const Intake& day = odd[odd.size() / 2];
  return bad_input(
      "on {} it gives {} of feed to {} animals of {} g, and most days are like that. Feed and weight have to be in "
      "grams, and the count in animals. If the feed is in kilograms, add --unit feed_g=kg, or name its column feed_kg",
      rows.zone.format(day.time, "%F"), feeding::mass(day.feed_g.value_or(0)), feeding::figure(day.count),
      feeding::figure(day.mean_weight_g));
}

}  // namespace pondwatch::feed_import
