#include <algorithm>
#include <ostream>

#include "models/tabular/statistics.hpp"
#include "proto/base/strings.hpp"
#include "proto/system/log.hpp"
#include "service/workbench/planning/grounds_map.hpp"
#include "service/workbench/planning/reports.hpp"
#include "service/workbench/tables/table_writer.hpp"

namespace pondwatch::planning {
namespace {

// The column with the earliest of these as a word of its name, such as "lat" in "Lat_centre" or "cell lat (deg)".
std::string column_with_word(const Table& table, std::initializer_list<std::string_view> words) {
  for (const auto word : words) {
    for (const auto& name : table.names()) {
      auto letters = lower(name);
      std::ranges::replace_if(
          letters, [](char letter) { return letter < 'a' || letter > 'z'; }, ' ');
      if (std::ranges::count(split(letters, ' '), word) > 0) return name;
    }
  }
  return {};
}

Result<TrainingOrigin> describe_grounds_columns(const InputTables& input, const Request& request) {
  TrainingOrigin origin{request.columns};
  auto& columns = origin.columns;
  const bool logbook = columns.target.empty();
  const bool has_both = !columns.catches.empty() && !columns.hooks.empty();
  const bool has_either = !columns.catches.empty() || !columns.hooks.empty();
  if (logbook ? !has_both : has_either) {
    return bad_input("give either --target (a catch rate), or both --catch and --hooks");
  }
  if (columns.year.empty()) columns.year = "year";
  if (columns.month.empty()) columns.month = "month";
  if (columns.latitude.empty()) columns.latitude = column_with_word(input.first(), {"latitude", "lat"});
  if (columns.longitude.empty())
    columns.longitude = column_with_word(input.first(), {"longitude", "lon", "lng", "long"});
  if (logbook) origin.cell_degrees = request.cell_degrees.value_or(5);
  return origin;
}

Result<Column> read_whole_numbers(const InputTables& input, const std::string& name, double least, double most) {
  auto values = PONDWATCH_TRY(input.numbers(name, least, most));
  const auto broken = std::ranges::find_if(values, [](double value) { return value > std::floor(value); });
  if (broken != values.end()) return input.bad_cell(broken - values.begin(), name, "is not a whole number");
  return values;
}

// The factors, and whichever of year, month and position the file has.
Result<GroundsTable> read_grounds_factors(const InputTables& input, const TrainingOrigin& origin,
                                          const Names& factors) {
  const auto& columns = origin.columns;
  const auto& first = input.first();
  GroundsTable table{factors};
  for (const auto& factor : factors) {
    const auto is = [&](const std::string& name) { return input.has(name) && first.find(name) == first.find(factor); };
    table.columns.push_back(PONDWATCH_TRY(input.numbers(factor)));
    table.kinds.push_back(is(columns.month)       ? FactorKind::month
                          : is(columns.latitude)  ? FactorKind::latitude
                          : is(columns.longitude) ? FactorKind::longitude
                                                  : FactorKind::plain);
  }
  if (input.has(columns.year)) table.years = PONDWATCH_TRY(read_whole_numbers(input, columns.year, 0, 9999));
  if (input.has(columns.month)) table.months = PONDWATCH_TRY(read_whole_numbers(input, columns.month, 1, 12));
  if (input.has(columns.latitude) && input.has(columns.longitude)) {
    table.latitudes = PONDWATCH_TRY(input.numbers(columns.latitude, -90, 90));
    table.longitudes = PONDWATCH_TRY(input.numbers(columns.longitude, -180, 360));
  }
  if (origin.cell_degrees > 0) snap_to_cells(table, origin.cell_degrees);
  return table;
}

Result<GroundsTable> read_catch_rates(const InputTables& input, const TrainingOrigin& origin, const Names& factors) {
  const auto& columns = origin.columns;
  PONDWATCH_TRY(input.first().column(columns.year));
  PONDWATCH_TRY(input.first().column(columns.month));
  auto table = PONDWATCH_TRY(read_grounds_factors(input, origin, factors));
  Indices dated;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (!is_blank(table.years[row] + table.months[row])) dated.push_back(row);
  }
  if (dated.size() < table.rows())
    log::warning("{} rows without a year or month are left out", table.rows() - dated.size());
  if (!columns.target.empty()) {
    table.outcomes = PONDWATCH_TRY(input.numbers(columns.target, 0));
    return table.with_rows(dated);
  }
  const auto catches = PONDWATCH_TRY(input.numbers(columns.catches, 0));
  const auto hooks = PONDWATCH_TRY(input.numbers(columns.hooks, 0));
  return catch_rates(table.with_rows(dated), pick(catches, dated), pick(hooks, dated));
}

Result<> check_grounds_request(const Request& request, const InputTables& input) {
  if (request.cell_degrees && !(*request.cell_degrees >= 0.1 && *request.cell_degrees <= 30)) {
    return bad_input("--cell-size must be from 0.1 to 30 degrees");
  }
  if (const double year = parse_period(request.test_from).value_or(0); year > std::floor(year)) {
    return bad_input("grounds are tested by whole years, so --test-from must be one, such as {:.0f}", std::ceil(year));
  }
  if (request.runs < 1 || request.runs > 1000) return bad_input("--runs must be from 1 to 1000");
  for (const auto& named : {request.columns.latitude, request.columns.longitude}) {
    if (!named.empty()) PONDWATCH_TRY(input.first().column(named));
  }
  return {};
}

// With `hold_out` and no --test-from, the last year is kept back.
Result<Trained<GroundsModel>> fit_grounds(const InputTables& input, const Request& request, bool hold_out) {
  auto origin = PONDWATCH_TRY(describe_grounds_columns(input, request));
  const auto& columns = origin.columns;
  auto factors = PONDWATCH_TRY(feature_names(request, input, {columns.target, columns.catches, columns.hooks}));
  const auto& month = input.first().names()[PONDWATCH_TRY(input.first().column(columns.month))];
  const bool seasons = tabular::distinct_values(PONDWATCH_TRY(input.numbers(month))).size() > 1;
  if (seasons && std::ranges::count(factors, month) == 0) factors.insert(factors.begin(), month);

  const auto all = PONDWATCH_TRY(read_catch_rates(input, origin, factors));
  const auto years = tabular::distinct_values(label_grounds(all).years);
  if (hold_out && years.size() < 2)
    return bad_input("too few rows: testing on a later year needs two years of catches");
  const double until = PONDWATCH_TRY(first_test_period(request, {}, hold_out ? years.back() : end_of_time));
  auto model =
      PONDWATCH_TRY(train_grounds(all.in_years(0, until), training_for(request, ModelKind::grounds), request.hidden));
  log_warnings(model.warnings);
  origin.rows = model.history.rows();
  origin.last_period = std::ranges::max(model.history.years);
  return Trained<GroundsModel>{std::move(model), std::move(origin)};
}

Result<> write_grounds_maps(const std::vector<MapCell>& cells, const TrainingOrigin& origin, const Request& request) {
  if (cells.empty()) return bad_input("a map needs positions; name their columns with --lat and --lon");
  const double degrees =
      origin.cell_degrees > 0 ? origin.cell_degrees : request.cell_degrees.value_or(grid_degrees(cells));
  if (!request.geojson.empty()) PONDWATCH_TRY(write_file(request.geojson, grounds_geojson(cells, degrees)));
  if (!request.map.empty()) PONDWATCH_TRY(write_file(request.map, grounds_svg(cells, degrees)));
  return {};
}

}  // namespace

Result<> train_grounds_command(const Request& request, std::ostream& out) {
  const auto input = PONDWATCH_TRY(open_tables(request));
  PONDWATCH_TRY(check_grounds_request(request, input));
  const auto [model, origin] = PONDWATCH_TRY(fit_grounds(input, request, false));
  PONDWATCH_TRY(save_planning_model(model.to_file(), origin, request));
  out << describe_grounds_machine(model) << '\n'
      << fmt::format("Trained on {} cells by month, of which {} were central. Saved {}.\n", origin.rows,
                     std::ranges::count(model.history.outcomes, 1.0), request.out);
  return {};
}

Result<> predict_grounds_command(const Request& request, std::ostream& out) {
  const auto [model, origin] = PONDWATCH_TRY(load_planning_model<GroundsModel>(request, ModelKind::grounds));
  const auto input = PONDWATCH_TRY(open_one_table(request));
  PONDWATCH_TRY(check_grounds_request(request, input));
  const auto table = PONDWATCH_TRY(read_grounds_factors(input, origin, model.history.factors));
  const auto scores = model.machine.scores(table);
  if (!request.geojson.empty() || !request.map.empty()) {
    PONDWATCH_TRY(write_grounds_maps(map_cells(table, scores, model.settings.threshold), origin, request));
  }
  std::vector<AddedColumn> added{{"prediction"}, {"probability"}};
  for (const double score : scores) {
    added[0].cells.emplace_back(score > model.settings.threshold ? "1" : "0");
    added[1].cells.push_back(fmt::format("{:.4f}", score));
  }
  if (!request.probabilities) added.pop_back();
  write_table(out, input.first(), added);
  return {};
}

Result<> evaluate_grounds_command(const Request& request, std::ostream& out) {
  const auto input = PONDWATCH_TRY(open_tables(request));
  PONDWATCH_TRY(check_grounds_request(request, input));
  const bool train = request.model.empty();
  const auto trained = PONDWATCH_TRY(train ? fit_grounds(input, request, true)
                                           : load_planning_model<GroundsModel>(request, ModelKind::grounds));
  const auto& [model, origin] = trained;
  const double first = PONDWATCH_TRY(first_test_period(request, {}, train ? origin.last_period + 1 : 0));
  const auto rates = PONDWATCH_TRY(read_catch_rates(input, origin, model.history.factors));
  const auto scored = label_grounds(rates.in_years(first, end_of_time));
  if (scored.rows() == 0) return bad_input("too few rows: no test row has a catch rate above zero");
  const auto scores = score_grounds(model, scored, request.runs, training_for(request, ModelKind::grounds));
  return grounds_report(trained, scored, scores, overlap_warning(origin, scored.years)).deliver(request.report, out);
}

}  // namespace pondwatch::planning
