#include "service/workbench/planning/shared_steps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "proto/base/strings.hpp"
#include "proto/system/log.hpp"
#include "service/reports/output_file.hpp"

namespace pondwatch::planning {
namespace {

constexpr std::pair<const char*, std::string ColumnNames::*> remembered_columns[] = {
    {"column.target", &ColumnNames::target},     {"column.time", &ColumnNames::time},
    {"column.current", &ColumnNames::current},   {"column.group", &ColumnNames::group},
    {"column.catch", &ColumnNames::catches},     {"column.hooks", &ColumnNames::hooks},
    {"column.year", &ColumnNames::year},         {"column.month", &ColumnNames::month},
    {"column.latitude", &ColumnNames::latitude}, {"column.longitude", &ColumnNames::longitude}};

}  // namespace

Result<InputTables> open_tables(const Request& request) {
  for (const auto& output : {request.out, request.report.html_file, request.geojson, request.map}) {
    if (!output.empty()) PONDWATCH_TRY(check_output_file(output, request.files, request.model));
  }
  return InputTables::read(request.files, request.read);
}

Result<InputTables> open_one_table(const Request& request) {
  if (request.files.size() > 1) return bad_input("predict takes one file at a time");
  return open_tables(request);
}

Names split_list(std::string_view list) {
  Names names;
  for (const auto item : split(list, ',')) {
    if (!trim(item).empty()) names.emplace_back(trim(item));
  }
  return names;
}

Result<Names> feature_names(const Request& request, const InputTables& input, const Names& outcome_columns) {
  const auto& table = input.first();
  Names names;
  for (const auto& given : split_list(request.features)) {
    const auto column = PONDWATCH_TRY(table.column(given));
    const auto& name = table.names()[column];
    if (std::ranges::count(names, name) > 0) return bad_input("--features names \"{}\" twice", printable(name));
    if (std::ranges::any_of(outcome_columns, [&](const auto& other) { return table.find(other) == column; })) {
      return bad_input("\"{}\" holds the target, so it cannot be one of --features", printable(name));
    }
    names.push_back(name);
  }
  if (names.empty()) return bad_input("give --features, such as A,B,C. The columns are {}", table.list_columns());
  return names;
}

Training training_for(const Request& request, ModelKind kind) {
  return {request.method == "published", static_cast<std::uint64_t>(request.seed),
          log_progress(std::string(name(kind)))};
}

Result<double> first_test_period(const Request& request, const Column& periods, double otherwise) {
  if (request.test_from.empty()) return otherwise;
  const auto given = printable(request.test_from);
  const auto period = parse_period(request.test_from);
  if (!period) return bad_input("--test-from \"{}\" is not a number, or a period such as 2018-07 or 2018-07-15", given);
  // Such as a spreadsheet's day numbers, or 20180715.
  if (*period < 10'000 && !periods.empty() && std::ranges::min(periods) >= 10'000) {
    return bad_input("the table's periods are plain numbers from {}, so --test-from must be one too, not {}",
                     std::ranges::min(periods), given);
  }
  return *period;
}

RowSplit split_at(const Column& periods, double first_later) {
  RowSplit split;
  for (std::size_t row = 0; row < periods.size(); ++row) {
    (periods[row] < first_later ? split.train : split.held_out).push_back(row);
  }
  return split;
}

Result<> save_planning_model(ModelFile file, const TrainingOrigin& origin, const Request& request) {
  for (const auto& [key, member] : remembered_columns) {
    if (!(origin.columns.*member).empty()) file.payload.texts[key] = printable(origin.columns.*member, 1000);
  }
  file.payload.set_number("training_rows", static_cast<double>(origin.rows));
  if (!is_blank(origin.last_period)) file.payload.set_number("last_period", origin.last_period);
  if (!is_blank(origin.cell_degrees)) file.payload.set_number("cell_degrees", origin.cell_degrees);

  Names sources;
  for (const Path source : request.files) sources.push_back(source.filename().string());
  file.name = name(file.kind);
  file.provenance = {{"data", join_names(sources)}, {"method", request.method}, {"seed", std::to_string(request.seed)}};
  return save_model_file(request.out, file);
}

TrainingOrigin read_origin(const ModelFile& file, const Request& request) {
  const auto& payload = file.payload;
  TrainingOrigin origin{request.columns,
                        static_cast<std::size_t>(payload.integer("training_rows", 0, 1 << 30).value_or(0)),
                        payload.number("last_period").value_or(blank), payload.number("cell_degrees").value_or(blank)};
  for (const auto& [key, member] : remembered_columns) {
    if ((origin.columns.*member).empty()) origin.columns.*member = payload.text(key).value_or("");
  }
  if (!request.features.empty()) log::info("--model decides the features: {}", join_names(file.inputs));
  return origin;
}

void log_warnings(const Names& warnings) {
  for (const auto& warning : warnings) log::warning("{}", warning);
}

Names overlap_warning(const TrainingOrigin& origin, const Column& scored_periods) {
  const auto early = std::ranges::count_if(scored_periods, [&](double period) { return period <= origin.last_period; });
  if (early == 0) return {};
  return {fmt::format(
      "{} of the {} scored rows are no later than the model's training rows. If it was trained on them, the figures "
      "flatter it; --test-from scores later rows only",
      early, scored_periods.size())};
}

}  // namespace pondwatch::planning
