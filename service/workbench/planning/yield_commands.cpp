#include <algorithm>
#include <ostream>

#include "models/tabular/statistics.hpp"
#include "proto/base/strings.hpp"
#include "proto/system/log.hpp"
#include "service/reports/csv_writer.hpp"
#include "service/workbench/planning/reports.hpp"
#include "service/workbench/tables/table_writer.hpp"

namespace pondwatch::planning {
namespace {

Result<> check_yield_keys(const InputTables& input, const YieldTable& table, const ColumnNames& columns) {
  for (std::size_t row = 0; row < input.rows(); ++row) {
    if (is_blank(table.periods[row])) return input.bad_cell(row, columns.time, "is blank; every row needs a period");
    if (!columns.group.empty() && table.groups[row].empty()) {
      return input.bad_cell(row, columns.group, "is blank; every row needs its group");
    }
  }
  for (const auto& rows : table.series()) {
    const auto twice = std::ranges::adjacent_find(rows, {}, [&](std::size_t row) { return table.periods[row]; });
    if (twice == rows.end()) continue;
    return input.bad_cell(twice[1], columns.time,
                          columns.group.empty()
                              ? "occurs twice. If the table has several ponds or regions, name them with --group"
                              : fmt::format("occurs twice for \"{}\"", printable(table.groups[*twice])));
  }
  return {};
}

Result<YieldTable> read_yield_table(const InputTables& input, const ColumnNames& columns, const Names& features) {
  YieldTable table{features};
  table.outcomes = PONDWATCH_TRY(input.numbers(columns.target, 0));
  for (const auto& feature : features) table.columns.push_back(PONDWATCH_TRY(input.numbers(feature)));
  table.periods = PONDWATCH_TRY(input.periods(columns.time));
  table.groups = columns.group.empty() ? Names(input.rows()) : PONDWATCH_TRY(input.texts(columns.group));
  PONDWATCH_TRY(check_yield_keys(input, table, columns));
  return table;
}

Column periods_with_outcome(const YieldTable& table) {
  Column periods;
  for (std::size_t row = 0; row < table.outcomes.size(); ++row) {
    if (!is_blank(table.outcomes[row])) periods.push_back(table.periods[row]);
  }
  return tabular::distinct_values(periods);
}

// With `hold_out` and no --test-from, the last quarter of the periods is kept back.
Result<Trained<YieldModel>> fit_yield(const InputTables& input, const Request& request, bool hold_out) {
  const auto& columns = request.columns;
  if (columns.target.empty() || columns.time.empty())
    return bad_input("give both --target and --time, the columns of outcomes and periods");
  const auto features = PONDWATCH_TRY(feature_names(request, input, {columns.target}));
  const auto all = PONDWATCH_TRY(read_yield_table(input, columns, features));
  const auto periods = periods_with_outcome(all);
  const auto held = std::max<std::size_t>(periods.size() / 4, 1);
  const double usual = hold_out && !periods.empty() ? periods[periods.size() - held] : end_of_time;
  const auto table =
      all.with_rows(split_at(all.periods, PONDWATCH_TRY(first_test_period(request, periods, usual))).train);

  const HiddenRange hidden{request.least_hidden, request.most_hidden};
  auto model = PONDWATCH_TRY(train_yield(table, training_for(request, ModelKind::yield), hidden));
  log_warnings(model.warnings);
  const auto rows = tabular::sorted_values(table.outcomes).size();
  return Trained<YieldModel>{std::move(model), {columns, rows, periods_with_outcome(table).back()}};
}

// From --test-from; else the periods after the model's training, or every period if there are none.
Result<Indices> yield_rows_to_score(const InputTables& input, const YieldTable& table, const TrainingOrigin& origin,
                                    const Request& request) {
  const auto periods = periods_with_outcome(table);
  const auto later = std::ranges::upper_bound(periods, origin.last_period);
  const double first =
      PONDWATCH_TRY(first_test_period(request, periods, later == periods.end() ? -end_of_time : *later));
  auto rows = split_at(table.periods, first).held_out;
  if (request.unscored.empty()) return rows;
  const auto flags = PONDWATCH_TRY(input.numbers(request.unscored));
  std::erase_if(rows, [&](std::size_t row) { return std::abs(flags[row]) > 0; });
  return rows;
}

}  // namespace

Result<> train_yield_command(const Request& request, std::ostream& out) {
  const auto input = PONDWATCH_TRY(open_tables(request));
  const auto [model, origin] = PONDWATCH_TRY(fit_yield(input, request, false));
  PONDWATCH_TRY(save_planning_model(model.to_file(), origin, request));
  out << to_text(to_table(yield_selection_rows(model))) << describe_yield_network(model) << '\n'
      << fmt::format("Forward in time within the {} training rows it is off by {}, and same as last period by {}.\n",
                     origin.rows, percent_cell(model.validation_error, 1), percent_cell(model.validation_baseline, 1))
      << fmt::format("Saved {}.\n", request.out);
  return {};
}

Result<> predict_yield_command(const Request& request, std::ostream& out) {
  const auto [model, origin] = PONDWATCH_TRY(load_planning_model<YieldModel>(request, ModelKind::yield));
  const auto input = PONDWATCH_TRY(open_one_table(request));
  const auto forecasts = model.forecast(PONDWATCH_TRY(read_yield_table(input, origin.columns, model.features)));
  std::vector<AddedColumn> added{{"prediction"}, {"prediction_low"}, {"prediction_high"}};
  for (const auto& forecast : forecasts) {
    const auto [value, low, high] = forecast.value_or(YieldForecast{blank, blank, blank});
    added[0].cells.push_back(csv_six_digits(value));
    added[1].cells.push_back(csv_six_digits(low));
    added[2].cells.push_back(csv_six_digits(high));
  }
  if (const auto empty = std::ranges::count(added[0].cells, ""); empty > 0) {
    log::info("{} rows have no forecast, because the file has no earlier outcome for their group", empty);
  }
  write_table(out, input.first(), added);
  return {};
}

Result<> evaluate_yield_command(const Request& request, std::ostream& out) {
  const auto input = PONDWATCH_TRY(open_tables(request));
  const auto trained =
      PONDWATCH_TRY(request.model.empty() ? fit_yield(input, request, true)
                                          : load_planning_model<YieldModel>(request, ModelKind::yield));
  const auto& [model, origin] = trained;
  const auto table = PONDWATCH_TRY(read_yield_table(input, origin.columns, model.features));
  const auto rows = PONDWATCH_TRY(yield_rows_to_score(input, table, origin, request));
  const auto results = backtest_yield(model, table, rows);
  if (results.empty())
    return bad_input("too few rows: no test row has both an outcome and an earlier one in its group");

  Column scored;
  for (const auto& result : results) scored.push_back(table.periods[result.row]);
  auto warnings = overlap_warning(origin, scored);
  if (const auto lost = std::ranges::count(pick(table.outcomes, rows), 0.0); lost > 0) {
    warnings.push_back(
        fmt::format("{} test rows with an outcome of 0 have no relative error and are not scored", lost));
  }
  const auto periods = PONDWATCH_TRY(input.texts(origin.columns.time));
  return yield_report(trained, table, periods, results, warnings).deliver(request.report, out);
}

}  // namespace pondwatch::planning
