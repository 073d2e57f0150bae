#include <algorithm>
#include <nlohmann/json.hpp>

#include "service/workbench/planning/findings.hpp"
#include "service/workbench/planning/reports.hpp"

namespace pondwatch::planning {
namespace {

struct NamedYieldMethod {
  YieldMethod method;
  const char* key;
  const char* label;
};
constexpr NamedYieldMethod named_yield_methods[] = {
    {YieldMethod::model, "model", "Model"},
    {YieldMethod::unselected, "unselected_network", "Unselected network"},
    {YieldMethod::published, "as_published", "As published"},
    {YieldMethod::grey, "grey_model", "GM(1,1)"},
    {YieldMethod::same_as_last, "same_as_last", "Same as last period"}};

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

bool is_kept_for_yield(const YieldModel& model, std::size_t feature) {
  return std::ranges::count(model.network.kept, feature) > 0;
}

std::string yield_amount(double value) { return fmt::format("{:.{}f}", value, value >= 100 ? 0 : value >= 1 ? 2 : 4); }

nlohmann::ordered_json yield_figures_json(std::span<const YieldResult> results) {
  nlohmann::ordered_json json{{"rows", results.size()}};
  for (const auto& [method, key, label] : named_yield_methods) {
    const auto errors = yield_errors(results, method);
    (method == YieldMethod::model ? json[key] : json["baselines"][key]) = {
        {"mape_pct", 100 * errors.mean_relative},
        {"median_ape_pct", 100 * errors.median_relative},
        {"mae", errors.mean_absolute},
        {"rmse", errors.root_mean_square}};
  }
  json["within_range"] = share_within_range(results);
  return json;
}

std::string yield_json(const Trained<YieldModel>& trained, const YieldTable& table, const Names& periods,
                       const std::vector<YieldResult>& results, const Names& warnings) {
  const auto& [model, origin] = trained;
  nlohmann::ordered_json json{
      {"kind", "yield"}, {"target", origin.columns.target}, {"training_rows", origin.rows}, {"warnings", warnings}};
  json.update(yield_figures_json(results));
  json["form"] = yield_form_names.at(static_cast<std::size_t>(model.network.view.form));
  json["hidden"] = model.network.members.front().hidden;
  json["trust"] = model.network.trust;
  for (std::size_t i = 0; i < model.features.size(); ++i) {
    json["features"].push_back(
        {{"feature", model.features[i]}, {"gain_ratio", model.gain_ratios[i]}, {"kept", is_kept_for_yield(model, i)}});
  }
  for (const auto& [size, error] : model.sizes_tried)
    json["sizes_tried"].push_back({{"hidden", size}, {"error", error}});
  for (const auto& [name, own] : yield_groups(table, results)) {
    json["by_group"].push_back({{"group", name}});
    json["by_group"].back().update(yield_figures_json(own));
  }
  for (const auto& result : results) {
    json["forecasts"].push_back({{"group", table.groups[result.row]},
                                 {"period", periods[result.row]},
                                 {"outcome", result.outcome},
                                 {"prediction", result.range.value},
                                 {"low", result.range.low},
                                 {"high", result.range.high}});
  }
  return json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

void add_yield_figures(Findings& findings, const std::vector<YieldResult>& results) {
  findings.heading("Beside the baselines");
  TextTable table{{"Method", "Mean error", "Median error", "MAE", "RMSE"}, {}, 0};
  for (const auto& [method, key, label] : named_yield_methods) {
    const auto errors = yield_errors(results, method);
    table.rows.push_back({label, as_percent(errors.mean_relative), as_percent(errors.median_relative),
                          yield_amount(errors.mean_absolute), yield_amount(errors.root_mean_square)});
  }
  findings.table(table);
  const double own = yield_errors(results, YieldMethod::model).mean_relative;
  const double last = yield_errors(results, YieldMethod::same_as_last).mean_relative;
  findings.paragraph(
      verdict_against("same as last period", "mean error", last - own, as_percent(own), as_percent(last)));
  findings.paragraph(fmt::format("The range, meant to hold {:.0f}% of outcomes, held {}.", 100 * yield_range_share,
                                 as_percent(share_within_range(results))));
}

void add_yield_network(Findings& findings, const YieldModel& model) {
  findings.heading("Selection and hidden size");
  findings.table(yield_selection_table(model));
  findings.paragraph(describe_yield_network(model));
  TextTable sizes{{"Hidden units, as tried", "Mean log error in validation"}};
  for (const auto& [size, error] : model.sizes_tried) sizes.rows.push_back({std::to_string(size), three_places(error)});
  findings.table(sizes);
}

void add_yield_groups(Findings& findings, const std::vector<YieldGroup>& groups) {
  findings.heading("Mean error by group");
  TextTable table{{"Group", "Rows"}};
  for (const auto& method : named_yield_methods) table.header.emplace_back(method.label);
  for (const auto& [name, results] : groups) {
    auto& row = table.rows.emplace_back(Names{name, std::to_string(results.size())});
    for (const auto& one : named_yield_methods)
      row.push_back(as_percent(yield_errors(results, one.method).mean_relative));
  }
  findings.table(table);
}

void add_yield_forecasts(Report& page, const YieldTable& table, const Names& periods,
                         const std::vector<YieldResult>& results) {
  constexpr std::size_t listed = 500;
  Chart chart{"Forecast against outcome",
              {.label = "Outcome", .log = true},
              {.label = "Forecast", .log = true},
              {{"Model", {}, Mark::dots}, {"Exact", {}, Mark::dashed}}};
  TextTable list{{"Group", "Period", "Outcome", "Forecast", "Low", "High", "Last period"}};
  for (const auto& [row, outcome, range, forecasts] : results) {
    chart.series[0].points.push_back({outcome, range.value});
    if (list.rows.size() == listed) continue;
    list.rows.push_back({table.groups[row], periods[row], yield_amount(outcome), yield_amount(range.value),
                         yield_amount(range.low), yield_amount(range.high), yield_amount(forecasts.back())});
  }
  const auto [least, most] = std::ranges::minmax(results, {}, &YieldResult::outcome);
  chart.series[1].points = {{least.outcome, least.outcome}, {most.outcome, most.outcome}};
  page.heading("Forecasts").chart(chart).table(list);
  if (results.size() > listed) page.paragraph(fmt::format("These are the first {}; --json gives them all.", listed));
}

}  // namespace

TextTable yield_selection_table(const YieldModel& model) {
  TextTable table{{"Feature", "Gain ratio", "Kept"}};
  for (std::size_t i = 0; i < model.features.size(); ++i) {
    table.rows.push_back(
        {model.features[i], as_percent(model.gain_ratios[i]), is_kept_for_yield(model, i) ? "yes" : "no"});
  }
  return table;
}

std::string describe_yield_network(const YieldModel& model) {
  const auto& network = model.network;
  auto text = fmt::format("A {}-{}-1 network forecasts {}.", network.kept.size(), network.members.front().hidden,
                          yield_form_words.at(static_cast<std::size_t>(network.view.form)));
  if (network.kept != select_by_gain_ratio(model.gain_ratios)) {
    text += " Features with a gain ratio of 10% or less are kept where they clearly helped in validation.";
  }
  if (network.trust < 1) {
    text += fmt::format(" The forecast goes {:.0f}% of the way from the last outcome to the network's answer.",
                        100 * network.trust);
  }
  return text;
}

Result<> report_yield(const Trained<YieldModel>& trained, const YieldTable& table, const Names& periods,
                      const std::vector<YieldResult>& results, Names warnings, const Request& request,
                      std::ostream& out) {
  const auto& [model, origin] = trained;
  warnings.insert(warnings.end(), model.warnings.begin(), model.warnings.end());
  Findings findings("Yield: " + origin.columns.target,
                    fmt::format("Trained on {} rows, scored on {}, each forecast from the periods before it.",
                                origin.rows, results.size()),
                    warnings);
  add_yield_figures(findings, results);
  add_yield_network(findings, model);
  if (!origin.columns.group.empty()) add_yield_groups(findings, yield_groups(table, results));
  add_yield_forecasts(findings.page(), table, periods, results);
  return findings.deliver(request, yield_json(trained, table, periods, results, warnings), out);
}

}  // namespace pondwatch::planning
