#include <algorithm>
#include <array>
#include <ostream>
#include <set>

#include "models/tabular/statistics.hpp"
#include "proto/base/strings.hpp"
#include "proto/system/log.hpp"
#include "service/reports/csv_writer.hpp"
#include "service/workbench/planning/reports.hpp"
#include "service/workbench/tables/table_writer.hpp"

namespace pondwatch::planning {
namespace {

// Words whose order needs no --grades. The published grades are among them.
constexpr std::array<std::string_view, 20> grade_words{
    "no",     "none",     "absent", "background", "very low", "slight", "low",   "light",     "general", "moderate",
    "medium", "elevated", "larger", "high",       "yes",      "major",  "heavy", "very high", "severe",  "extreme"};

// Numbers are respelt, so that 2 and 2.0 are one grade.
Result<Names> read_grade_cells(const InputTables& input, const std::string& column, const Names& known) {
  const bool named = std::ranges::any_of(known, [](const auto& grade) { return !parse_finite(grade); });
  if (named || PONDWATCH_TRY(input.holds_words(column))) return input.texts(column, known);
  Names cells;
  // Adding 0 turns -0 into 0.
  for (const double value : PONDWATCH_TRY(input.numbers(column))) cells.push_back(csv_number(value + 0.0));
  return cells;
}

Result<Names> order_grades(const Names& cells, const std::string& target) {
  std::set distinct(cells.begin(), cells.end());
  distinct.erase("");
  if (distinct.size() > bloom_grade_limit) {
    return bad_input("\"{}\" has {} different values, and a grade has at most {}. Bin a measurement into grades first",
                     printable(target), distinct.size(), bloom_grade_limit);
  }
  constexpr double unknown_place = std::numeric_limits<double>::infinity();
  const auto place_of = [](const std::string& grade) {
    const auto word = std::ranges::find(grade_words, lower(grade));
    return parse_finite(grade).value_or(word == grade_words.end() ? unknown_place : word - grade_words.begin());
  };
  Names grades(distinct.begin(), distinct.end());
  std::ranges::stable_sort(grades, {}, place_of);
  if (grades.size() > 1 && place_of(grades.back()) == unknown_place) {
    log::warning("the grades are taken to run from mildest to worst as {}. If not, give --grades", join_names(grades));
  }
  return grades;
}

void warn_of_new_words(const BloomFeature& feature, const Names& known) {
  const auto word = std::ranges::find_if(
      feature.words, [&](const std::string& cell) { return !cell.empty() && std::ranges::count(known, cell) == 0; });
  if (word == feature.words.end()) return;
  log::warning("\"{}\" has words that the model never saw, such as \"{}\". They count as blanks",
               printable(feature.name), printable(*word));
}

// With a model, its features say which columns hold words.
Result<std::vector<BloomFeature>> read_bloom_features(const InputTables& input, const Names& names,
                                                      const BloomModel* model) {
  std::vector<BloomFeature> features;
  for (const auto& name : names) {
    const auto known = model != nullptr ? model->words[features.size()] : Names{};
    const bool words = model != nullptr ? !known.empty() : PONDWATCH_TRY(input.holds_words(name));
    if (words) {
      features.push_back({name, {}, PONDWATCH_TRY(input.texts(name, known))});
      if (model != nullptr) warn_of_new_words(features.back(), known);
    } else {
      features.push_back({name, PONDWATCH_TRY(input.numbers(name))});
    }
  }
  return features;
}

// A row without a time counts as the earliest. A column that was only guessed at may turn out not to hold times.
Result<Column> read_bloom_times(const InputTables& input, const Request& request, std::string& column) {
  if (request.columns.time.empty() && !input.has(column)) {
    column.clear();
    for (const char* usual : {"date", "time", "year"}) {
      if (column.empty() && input.has(usual)) column = usual;
    }
  }
  const bool needed = !request.columns.time.empty() || !request.test_from.empty();
  if (column.empty() && needed) return bad_input("--test-from needs --time to name the column of dates");
  if (column.empty()) return Column{};
  auto times = input.periods(column);
  if (!times && needed) return times;
  if (!times) log::warning("{}. The rows are taken to have no order in time", times.error().message);
  constexpr std::size_t least_periods_to_split_by = 4;
  if (!times || (!needed && tabular::distinct_values(*times).size() < least_periods_to_split_by)) return Column{};
  std::ranges::replace_if(*times, is_blank, tabular::quantile(*times, 0));
  if (is_blank(times->front())) return bad_input("the column \"{}\" is blank", printable(column));
  return times;
}

// How much more often than by chance the cells equal the grades (Cohen's kappa); 0 unless they are grades too.
double agreement_with_grades(const Names& cells, const Names& target, const Names& grades) {
  Confusion tally(grades.size());
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (cells[row].empty() || target[row].empty()) continue;
    const auto now = std::ranges::find(grades, cells[row]);
    if (now == grades.end()) return 0;
    tally.add(std::ranges::find(grades, target[row]) - grades.begin(), now - grades.begin());
  }
  double chance = 0;
  std::size_t used = 0;
  for (std::size_t grade = 0; grade < grades.size(); ++grade) {
    chance += tally.actual(grade) * tally.predicted(grade) / std::pow(tally.total(), 2);
    if (tally.predicted(grade) > 0) ++used;
  }
  const bool uses_nearly_all_grades = used >= 2 && used + 1 >= grades.size();
  return uses_nearly_all_grades ? (tally.accuracy() - chance) / (1 - chance) : 0;
}

// The column that looks most like the present grade, for the baseline. Empty if none does.
std::string find_current_grade(const InputTables& input, const std::string& target, const Names& cells,
                               const Names& grades) {
  std::string best;
  double most = 0.1;
  for (const auto& name : input.first().names()) {
    if (input.first().find(name) == input.first().find(target)) continue;
    const auto own = read_grade_cells(input, name, grades);
    const double agreement = own ? agreement_with_grades(*own, cells, grades) : 0;
    if (agreement > most) {
      most = agreement;
      best = name;
    }
  }
  return best;
}

// The rows that have a grade.
struct GradedRows {
  BloomTable table;
  Names now;
  ColumnNames columns;
};

Result<GradedRows> read_graded_rows(const InputTables& input, const Request& request, ColumnNames columns,
                                    const BloomModel* model) {
  if (columns.target.empty()) return bad_input("give --target, the column of grades");
  const auto given = split_list(request.grades);
  const auto cells = PONDWATCH_TRY(read_grade_cells(input, columns.target, model != nullptr ? model->grades : given));
  const auto names =
      model != nullptr ? model->features : PONDWATCH_TRY(feature_names(request, input, {columns.target}));
  BloomTable table{PONDWATCH_TRY(read_bloom_features(input, names, model))};
  table.grades = given.empty() ? PONDWATCH_TRY(order_grades(cells, columns.target)) : given;
  if (given.size() > bloom_grade_limit) return bad_input("--grades takes at most {} grades", bloom_grade_limit);
  table.times = PONDWATCH_TRY(read_bloom_times(input, request, columns.time));

  Indices graded;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const auto grade = std::ranges::find(table.grades, cells[row]);
    table.labels.push_back(static_cast<int>(grade - table.grades.begin()));
    if (cells[row].empty()) continue;
    if (grade == table.grades.end()) return input.bad_cell(row, columns.target, "is not one of --grades");
    graded.push_back(row);
  }
  if (graded.empty()) return bad_input("too few rows: \"{}\" is blank in every row", printable(columns.target));

  if (request.columns.current.empty() && !input.has(columns.current)) {
    columns.current = find_current_grade(input, columns.target, cells, table.grades);
  }
  Names now;
  if (!columns.current.empty())
    now = pick(PONDWATCH_TRY(read_grade_cells(input, columns.current, table.grades)), graded);
  return GradedRows{table.with_rows(graded), std::move(now), std::move(columns)};
}

Result<Trained<BloomModel>> fit_bloom(const GradedRows& graded, const Indices& rows, const Request& request) {
  const auto table = graded.table.with_rows(rows);
  std::optional<std::size_t> keep;
  if (request.keep) keep = std::max(*request.keep, 0);
  auto model = PONDWATCH_TRY(train_bloom(table, training_for(request, ModelKind::bloom), keep));
  log_warnings(model.warnings);
  return Trained<BloomModel>{std::move(model), {graded.columns, rows.size(), tabular::quantile(table.times, 1)}};
}

// By --test-from, or else `otherwise`.
Result<RowSplit> split_graded_rows(const BloomTable& table, const Request& request, RowSplit otherwise) {
  if (request.test_from.empty()) return otherwise;
  return split_at(table.times, PONDWATCH_TRY(first_test_period(request, table.times, 0)));
}

}  // namespace

Result<> train_bloom_command(const Request& request, std::ostream& out) {
  const auto input = PONDWATCH_TRY(open_tables(request));
  const auto graded = PONDWATCH_TRY(read_graded_rows(input, request, request.columns, nullptr));
  const auto all = tabular::first_indices(graded.table.labels.size());
  const auto split = PONDWATCH_TRY(split_graded_rows(graded.table, request, {all, {}}));
  const auto [model, origin] = PONDWATCH_TRY(fit_bloom(graded, split.train, request));
  PONDWATCH_TRY(save_planning_model(model.to_file(), origin, request));
  out << to_text(to_table(bloom_ranking_rows(model)))
      << fmt::format("Kept {} of {} features, from {} rows with the grades {}. Saved {}.\n", model.kept,
                     model.features.size(), origin.rows, join_names(model.grades), request.out);
  return {};
}

Result<> predict_bloom_command(const Request& request, std::ostream& out) {
  const auto model = PONDWATCH_TRY(load_planning_model<BloomModel>(request, ModelKind::bloom)).model;
  const auto input = PONDWATCH_TRY(open_one_table(request));
  const auto columns = model.encode(PONDWATCH_TRY(read_bloom_features(input, model.features, &model)));
  std::vector<AddedColumn> added{{"prediction"}};
  if (request.probabilities) {
    for (const auto& grade : model.grades) added.push_back({"probability_" + grade});
  }
  std::size_t empty_rows = 0;
  for (std::size_t row = 0; row < input.rows(); ++row) {
    const auto values = tabular::row_of(columns, row);
    if (std::ranges::all_of(pick(values, model.kept_features()), is_blank)) ++empty_rows;
    const auto shares = model.probabilities(values);
    added.front().cells.push_back(model.grades[tabular::largest(shares)]);
    for (std::size_t i = 1; i < added.size(); ++i) added[i].cells.push_back(fmt::format("{:.4f}", shares[i - 1]));
  }
  if (empty_rows > 0) log::warning("{} rows have none of the model's features, so their grade is a guess", empty_rows);
  write_table(out, input.first(), added);
  return {};
}

Result<> evaluate_bloom_command(const Request& request, std::ostream& out) {
  const auto input = PONDWATCH_TRY(open_tables(request));
  std::optional<Trained<BloomModel>> trained;
  if (!request.model.empty()) trained = PONDWATCH_TRY(load_planning_model<BloomModel>(request, ModelKind::bloom));
  const auto graded = PONDWATCH_TRY(trained ? read_graded_rows(input, request, trained->origin.columns, &trained->model)
                                            : read_graded_rows(input, request, request.columns, nullptr));
  const auto& table = graded.table;
  const auto usual = trained ? RowSplit{{}, tabular::first_indices(table.labels.size())}
                             : split_bloom_rows(table.labels, table.times, 0.75, 1);
  const auto split = PONDWATCH_TRY(split_graded_rows(table, request, usual));
  if (split.held_out.empty()) return bad_input("too few rows: none is left to test on");
  if (!trained) trained = PONDWATCH_TRY(fit_bloom(graded, split.train, request));
  trained->origin.columns = graded.columns;

  auto scored = table.with_rows(split.held_out);
  std::erase_if(scored.features, [&](const BloomFeature& feature) {
    return std::ranges::count(trained->model.features, feature.name) == 0;
  });
  const auto now = graded.now.empty() ? Names{} : pick(graded.now, split.held_out);
  const auto scores = score_bloom(trained->model, scored, now);
  return bloom_report(*trained, scores, overlap_warning(trained->origin, scored.times)).deliver(request.report, out);
}

}  // namespace pondwatch::planning
