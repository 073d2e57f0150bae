#include <algorithm>

#include "service/workbench/planning/reports.hpp"

namespace pondwatch::planning {
namespace {

struct NamedYieldMethod {
  YieldMethod method;
  const char* path;
  const char* label;
};
constexpr NamedYieldMethod named_yield_methods[] = {
    {YieldMethod::model, "model", "Model"},
    {YieldMethod::unselected, "baselines/unselected_network", "Unselected network"},
    {YieldMethod::published, "baselines/as_published", "As published"},
    {YieldMethod::grey, "baselines/grey_model", "GM(1,1)"},
    {YieldMethod::same_as_last, "baselines/same_as_last", "Same as last period"}};

constexpr std::array<std::string_view, 5> yield_form_words{
    "the ratio to the last outcome, from the features' changes",
    "the ratio to the last outcome, from the features' values",
    "the ratio to the recent mean outcome, from the features' distance to their recent means",
    "the logarithm of the outcome, from the features' values", "the outcome, from the features' values"};

struct YieldGroup {
  std::string name;
  std::span<const YieldResult> results;
};

// The results arrive group by group.
std::vector<YieldGroup> yield_groups(const YieldTable& table, std::span<const YieldResult> results) {
  std::vector<YieldGroup> groups;
  for (auto first = results.begin(); first != results.end();) {
    const auto& name = table.groups[first->row];
    const auto end = std::find_if(first, results.end(), [&](const auto& one) { return table.groups[one.row] != name; });
    groups.push_back({name, {first, end}});
    first = end;
  }
  return groups;
}

std::string yield_amount(double value) { return fmt::format("{:.{}f}", value, value >= 100 ? 0 : value >= 1 ? 2 : 4); }

std::string yield_percent(double share) { return percent_cell(share, 1); }

FigureRows yield_error_rows(std::span<const YieldResult> results) {
  FigureRows rows;
  for (const auto& [method, path, label] : named_yield_methods) {
    const auto errors = yield_errors(results, method);
    rows.push_back(
        {path,
         {{"Method", label},
          {"Mean error", yield_percent(errors.mean_relative), "mape_pct", 100 * errors.mean_relative},
          {"Median error", yield_percent(errors.median_relative), "median_ape_pct", 100 * errors.median_relative},
          {"MAE", yield_amount(errors.mean_absolute), "mae", errors.mean_absolute},
          {"RMSE", yield_amount(errors.root_mean_square), "rmse", errors.root_mean_square}}});
  }
  return rows;
}

void add_yield_figures(EvaluationReport& report, const std::vector<YieldResult>& results) {
  report.heading("Beside the baselines").table(yield_error_rows(results), 0);
  const double own = yield_errors(results, YieldMethod::model).mean_relative;
  const double last = yield_errors(results, YieldMethod::same_as_last).mean_relative;
  report.paragraph(
      verdict_against("same as last period", "mean error", last - own, yield_percent(own), yield_percent(last)));
  report.paragraph(fmt::format("The range, meant to hold {:.0f}% of outcomes, held {}.", 100 * yield_range_share,
                               yield_percent(share_within_range(results))));
  report.json()["within_range"] = share_within_range(results);
}

void add_yield_network(EvaluationReport& report, const YieldModel& model) {
  FigureRows sizes;
  for (const auto& [size, error] : model.sizes_tried) {
    sizes.push_back({"sizes_tried/-",
                     {count_figure("Hidden units, as tried", size, "hidden"),
                      number_figure("Mean log error in validation", error, "error")}});
  }
  report.heading("Selection and hidden size").table(yield_selection_rows(model));
  report.paragraph(describe_yield_network(model)).table(sizes);
  report.json().update({{"form", yield_form_names.at(static_cast<std::size_t>(model.network.encoding.form))},
                        {"hidden", model.network.members.front().hidden},
                        {"trust", model.network.trust}});
}

FigureRows yield_group_rows(const std::vector<YieldGroup>& groups) {
  FigureRows rows;
  for (const auto& [name, results] : groups) {
    FigureRow row{"by_group/-", {text_figure("Group", name, "group"), count_figure("Rows", results.size(), "rows")}};
    for (const auto& [method, path, label] : named_yield_methods) {
      row.figures.push_back({label, yield_percent(yield_errors(results, method).mean_relative)});
    }
    add_to_json(row.json_only, yield_error_rows(results));
    row.json_only["within_range"] = share_within_range(results);
    rows.push_back(std::move(row));
  }
  return rows;
}

// Too long a list for the terminal.
void add_yield_forecasts(EvaluationReport& report, const YieldTable& table, const Names& periods,
                         const std::vector<YieldResult>& results) {
  constexpr std::size_t listed = 500;
  Chart chart{"Forecast against outcome",
              {.label = "Outcome", .log = true},
              {.label = "Forecast", .log = true},
              {{"Model", {}, Mark::dots}, {"Exact", {}, Mark::dashed}}};
  FigureRows rows;
  for (const auto& [row, outcome, range, forecasts] : results) {
    chart.series[0].points.push_back({outcome, range.value});
    rows.push_back({"forecasts/-",
                    {text_figure("Group", table.groups[row], "group"),
                     text_figure("Period", periods[row], "period"),
                     {"Outcome", yield_amount(outcome), "outcome", outcome},
                     {"Forecast", yield_amount(range.value), "prediction", range.value},
                     {"Low", yield_amount(range.low), "low", range.low},
                     {"High", yield_amount(range.high), "high", range.high},
                     {"Last period", yield_amount(forecasts.back())}}});
  }
  add_to_json(report.json(), rows);
  rows.resize(std::min(rows.size(), listed));
  const auto [least, most] = std::ranges::minmax(results, {}, &YieldResult::outcome);
  chart.series[1].points = {{least.outcome, least.outcome}, {most.outcome, most.outcome}};
  report.page().heading("Forecasts").chart(chart).table(to_table(rows));
  if (results.size() > listed)
    report.page().paragraph(fmt::format("These are the first {}; --json gives them all.", listed));
}

}  // namespace

FigureRows yield_selection_rows(const YieldModel& model) {
  FigureRows rows;
  for (std::size_t i = 0; i < model.features.size(); ++i) {
    const bool kept = std::ranges::count(model.network.kept, i) > 0;
    rows.push_back({"features/-",
                    {text_figure("Feature", model.features[i], "feature"),
                     {"Gain ratio", yield_percent(model.gain_ratios[i]), "gain_ratio", model.gain_ratios[i]},
                     {"Kept", kept ? "yes" : "no", "kept", kept}}});
  }
  return rows;
}

std::string describe_yield_network(const YieldModel& model) {
  const auto& network = model.network;
  auto text = fmt::format("A {}-{}-1 network forecasts {}.", network.kept.size(), network.members.front().hidden,
                          yield_form_words.at(static_cast<std::size_t>(network.encoding.form)));
  if (network.kept != select_by_gain_ratio(model.gain_ratios)) {
    text += " Features with a gain ratio of 10% or less are kept where they clearly helped in validation.";
  }
  if (network.trust < 1) {
    text += fmt::format(" The forecast goes {:.0f}% of the way from the last outcome to the network's answer.",
                        100 * network.trust);
  }
  return text;
}

EvaluationReport yield_report(const Trained<YieldModel>& trained, const YieldTable& table, const Names& periods,
                              const std::vector<YieldResult>& results, const Names& warnings) {
  const auto& [model, origin] = trained;
  EvaluationReport report(
      "Yield: " + origin.columns.target,
      fmt::format("Trained on {} rows, scored on {}, each forecast from the periods before it.", origin.rows,
                  results.size()),
      {{"kind", "yield"}, {"target", origin.columns.target}, {"training_rows", origin.rows}, {"rows", results.size()}});
  add_warnings(report, warnings, model.warnings);
  add_yield_figures(report, results);
  add_yield_network(report, model);
  const auto groups = yield_group_rows(yield_groups(table, results));
  if (origin.columns.group.empty()) {
    add_to_json(report.json(), groups);  // The one group would only repeat the first table.
  } else {
    report.heading("Mean error by group").table(groups);
  }
  add_yield_forecasts(report, table, periods, results);
  return report;
}

}  // namespace pondwatch::planning
