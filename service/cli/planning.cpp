// `train`, `predict` and `evaluate` for bloom, yield and grounds.
#include <iostream>

#include "service/cli/options.hpp"
#include "service/workbench/planning/commands.hpp"

namespace pondwatch {
namespace {

using Options = std::vector<Option>;

// Only one command runs, so all nine fill the same request.
planning::Request& planning_request() {
  static planning::Request request;
  return request;
}

Command planning_command(const char* name, const char* summary, const char* examples,
                         std::initializer_list<Options> groups, planning::Action* action) {
  Options options;
  for (const auto& group : groups) options.insert(options.end(), group.begin(), group.end());
  return {name, summary, examples, with_reader_options(options, planning_request().read),
          [action] { return action(planning_request(), std::cout); }};
}

Options fitting_options(bool training) {
  auto& request = planning_request();
  Options options{{"FILE", &request.files, "Tables with the same columns", true},
                  {"--target", &request.columns.target, "The column to predict"},
                  {"--features", &request.features, "The columns to predict it from, as A,B,C", training},
                  {"--method", &request.method, "published is the authors' own form", false, {"default", "published"}},
                  {"--seed", &request.seed, "The same seed and table give the same model"},
                  {"--test-from", &request.test_from, "Keep rows from this year or date on out of training"}};
  if (training) {
    options.push_back({"--out", &request.out, "The model file to write", true});
    return options;
  }
  options.push_back({"--model", &request.model, "Score this model, instead of training one on the earlier rows"});
  options.push_back({"--json", &request.report.json, "Print the figures as JSON"});
  options.push_back({"--report", &request.report.html_file, "Also write an HTML report to this file"});
  return options;
}

Options predicting_options() {
  auto& request = planning_request();
  return {{"FILE", &request.files, "One table with the model's features", true},
          {"--model", &request.model, "A file written by `pondwatch train`", true}};
}

Option probabilities_option() {
  return {"--probabilities", &planning_request().probabilities, "Add the probabilities behind each prediction"};
}

void add_bloom_commands(Commands& commands) {
  auto& request = planning_request();
  const Options learning{
      {"--time", &request.columns.time, "The column of dates, if it is not named date, time or year"},
      {"--current", &request.columns.current, "The column of the present grade, for the baseline"},
      {"--grades", &request.grades, "Grades that are words, mildest first, as A,B,C"},
      {"--keep", &request.keep, "Keep this many features instead of searching"}};

  commands.push_back(planning_command(
      "train bloom", "Learn a red-tide grade from water samples",
      "pondwatch train bloom samples.csv --out bloom.json --target next_grade --features cells_l,temp_c,phosphate",
      {fitting_options(true), learning}, planning::train_bloom_command));
  commands.push_back(planning_command("predict bloom", "Add a red-tide grade to each sample",
                                      "pondwatch predict bloom new.csv --model bloom.json --probabilities",
                                      {predicting_options(), {probabilities_option()}},
                                      planning::predict_bloom_command));
  commands.push_back(planning_command(
      "evaluate bloom", "Score red-tide grades beside the baselines",
      "pondwatch evaluate bloom samples.csv --target next_grade --features cells_l,temp_c --report bloom.html\n"
      "pondwatch evaluate bloom later.csv --model bloom.json --json",
      {fitting_options(false), learning}, planning::evaluate_bloom_command));
}

void add_yield_commands(Commands& commands) {
  auto& request = planning_request();
  const Options columns{{"--group", &request.columns.group, "The column that names each pond or region"},
                        {"--time", &request.columns.time, "The column of periods: years, crop numbers or dates"}};
  const Options learning{{"--min-hidden", &request.least_hidden, "The lower end of the search for the hidden size"},
                         {"--max-hidden", &request.most_hidden, "The upper end of that search"}};
  const Option target{"--target", &request.columns.target, "The column of outcomes, if it was renamed"};
  const Option unscored{"--unscored", &request.unscored, "A column in which 1 marks rows not to score"};

  commands.push_back(planning_command("train yield", "Learn each period's harvest from earlier ones",
                                      "pondwatch train yield crops.csv --out yield.json --target harvest_kg "
                                      "--features stocked_count,days --group pond --time crop",
                                      {fitting_options(true), columns, learning}, planning::train_yield_command));
  commands.push_back(planning_command("predict yield", "Add a forecast and its range to each period",
                                      "pondwatch predict yield crops.csv --model yield.json",
                                      {predicting_options(), columns, {target}}, planning::predict_yield_command));
  commands.push_back(
      planning_command("evaluate yield", "Score harvest forecasts forward in time, beside the baselines",
                       "pondwatch evaluate yield crops.csv --target harvest_kg --features stocked_count,days "
                       "--group pond --time crop\n"
                       "pondwatch evaluate yield crops.csv --model yield.json --report yield.html",
                       {fitting_options(false), columns, learning, {unscored}}, planning::evaluate_yield_command));
}

void add_grounds_commands(Commands& commands) {
  auto& request = planning_request();
  const Options columns{{"--year", &request.columns.year, "The column of years, if it is not named year"},
                        {"--month", &request.columns.month, "The column of months, if it is not named month"},
                        {"--lat", &request.columns.latitude, "The column of latitudes, if its name lacks lat"},
                        {"--lon", &request.columns.longitude, "The column of longitudes, if its name lacks lon"},
                        {"--cell-size", &request.cell_degrees, "The side of a cell in degrees (5)"}};
  const Options learning{{"--catch", &request.columns.catches, "With --hooks instead of --target: a logbook's catch"},
                         {"--hooks", &request.columns.hooks, "A logbook's number of hooks"},
                         {"--hidden", &request.hidden, "The number of hidden units"}};
  const Options outputs{probabilities_option(),
                        {"--geojson", &request.geojson, "Also write the cells to this GeoJSON file"},
                        {"--map", &request.map, "Also draw the last twelve months in this SVG file"}};
  const Option runs{"--runs", &request.runs, "How many sets of random weights to average over"};

  commands.push_back(planning_command(
      "train grounds", "Learn where the best third of each month's catch rates lie",
      "pondwatch train grounds cells.csv --out grounds.json --target kg_per_1000_hooks --features lat,lon,sst_c\n"
      "pondwatch train grounds logbook.csv --out grounds.json --catch kg --hooks hooks --features lat,lon,sst_c",
      {fitting_options(true), columns, learning}, planning::train_grounds_command));
  commands.push_back(planning_command("predict grounds", "Mark each cell as a central fishing ground (1) or not (0)",
                                      "pondwatch predict grounds next.csv --model grounds.json --map next.svg",
                                      {predicting_options(), columns, outputs}, planning::predict_grounds_command));
  commands.push_back(
      planning_command("evaluate grounds", "Score fishing grounds beside the baselines",
                       "pondwatch evaluate grounds cells.csv --target kg_per_1000_hooks --features lat,lon,sst_c "
                       "--report grounds.html\n"
                       "pondwatch evaluate grounds later.csv --model grounds.json --json",
                       {fitting_options(false), columns, learning, {runs}}, planning::evaluate_grounds_command));
}

}  // namespace

void add_planning_commands(Commands& commands) {
  add_bloom_commands(commands);
  add_yield_commands(commands);
  add_grounds_commands(commands);
}

}  // namespace pondwatch
