#include "models/planning/yield_network.hpp"

#include <algorithm>
#include <map>

#include "models/tabular/c45.hpp"
#include "models/tabular/statistics.hpp"

namespace pondwatch::planning {
namespace {

constexpr std::size_t usual_yield_periods = 6;
constexpr std::size_t yield_step_budget = 150'000;  // Per network: a long table gets fewer epochs.
// The targets take up only the middle of the sigmoid's range, where it still learns.
constexpr double yield_output_margin = 0.15;

Column yield_input_column(const std::vector<YieldCase>& cases, std::size_t feature) {
  Column column;
  for (const auto& known : cases) column.push_back(known.inputs[feature]);
  return column;
}

Column yield_targets(const YieldEncoding& encoding, const std::vector<YieldCase>& cases) {
  Column targets;
  for (const auto& known : cases) targets.push_back(encoding.target(known));
  return targets;
}

// One mistyped figure would otherwise squeeze all the others into a corner of the scale.
std::pair<double, double> range_without_outliers(const Column& values) {
  const double lower = tabular::quantile(values, 0.15);
  const double upper = tabular::quantile(values, 0.85);
  const double reach = upper > lower ? 1.5 * (upper - lower) : std::numeric_limits<double>::infinity();
  return {std::max(lower - reach, tabular::quantile(values, 0)), std::min(upper + reach, tabular::quantile(values, 1))};
}

double yield_margin(const YieldEncoding& encoding) {
  return encoding.form == YieldForm::published ? 0 : yield_output_margin;
}

// Centred on zero, and held near the range that the network has seen.
Column scale_yield_inputs(const YieldNetwork& network, std::span<const double> inputs) {
  Column scaled;
  for (std::size_t i = 0; i < network.kept.size(); ++i) {
    const double given = inputs[network.kept[i]];
    const double value = network.scaling.scale(i, is_blank(given) ? network.typical[i] : given);
    scaled.push_back(is_blank(value) ? 0 : 2 * std::clamp(value, -0.25, 1.25) - 1);
  }
  return scaled;
}

}  // namespace

std::vector<Indices> YieldTable::series() const {
  std::map<std::string_view, Indices> by_group;
  for (std::size_t row = 0; row < groups.size(); ++row) by_group[groups[row]].push_back(row);
  std::vector<Indices> all;
  for (auto& [group, rows] : by_group) {
    std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return periods[row]; });
    all.push_back(std::move(rows));
  }
  return all;
}

YieldTable YieldTable::with_rows(const Indices& rows) const {
  YieldTable part{features, {}, pick(outcomes, rows), pick(periods, rows), pick(groups, rows)};
  for (const auto& column : columns) part.columns.push_back(pick(column, rows));
  return part;
}

YieldCase YieldEncoding::make_case(const YieldTable& table, std::span<const PastYield> past, std::size_t row) const {
  YieldCase made{.outcome = table.outcomes[row], .period = table.periods[row]};
  if (!past.empty()) made.last = past.back().outcome;
  past = past.last(std::min(past.size(), form == YieldForm::usual ? usual_yield_periods : 1));
  const auto past_mean = [&](auto value_of) {
    Column values;
    for (const auto& earlier : past) values.push_back(value_of(earlier));
    return tabular::mean(values);
  };
  if (needs_past()) made.base = std::exp(past_mean([](const PastYield& earlier) { return std::log(earlier.outcome); }));

  for (std::size_t feature = 0; feature < table.columns.size(); ++feature) {
    const bool by_ratio = std::ranges::binary_search(logged, feature);
    const auto value_at = [&](std::size_t at) {
      const double value = table.columns[feature][at];
      return by_ratio && !is_blank(value) ? std::log(std::max(value, 1e-12)) : value;
    };
    const double now = value_at(row);
    const double before = past_mean([&](const PastYield& earlier) { return value_at(earlier.row); });
    const bool relative = form == YieldForm::change || form == YieldForm::usual;
    const double latest_known = is_blank(now) ? before : now;
    made.inputs.push_back(relative ? now - before : latest_known);
  }
  return made;
}

double YieldEncoding::target(const YieldCase& known) const {
  return form == YieldForm::published ? known.outcome : std::log(known.outcome / known.base);
}

Column yield_gain_ratios(const YieldEncoding& encoding, const std::vector<YieldCase>& cases) {
  const auto targets = yield_targets(encoding, cases);
  const double low = tabular::quantile(targets, 1.0 / 3);
  const double high = tabular::quantile(targets, 2.0 / 3);
  std::vector<int> thirds;
  for (const double target : targets) thirds.push_back(target > high ? 2 : target > low ? 1 : 0);
  Column ratios;
  for (std::size_t feature = 0; feature < cases.front().inputs.size(); ++feature) {
    ratios.push_back(tabular::gain_ratio(yield_input_column(cases, feature), thirds, 3).ratio);
  }
  return ratios;
}

Indices select_by_gain_ratio(const Column& ratios) {
  Indices kept;
  for (std::size_t feature = 0; feature < ratios.size(); ++feature) {
    if (ratios[feature] > least_gain_ratio) kept.push_back(feature);
  }
  return kept.empty() ? Indices{tabular::largest(ratios)} : kept;
}

YieldNetwork YieldNetwork::fit(const YieldEncoding& encoding, const Indices& kept, const std::vector<YieldCase>& cases,
                               int hidden, int members, std::uint64_t seed) {
  const bool published = encoding.form == YieldForm::published;
  YieldNetwork network{encoding, kept};
  const auto add_range = [&](const Column& values) {
    const auto [low, high] = published ? std::pair(tabular::quantile(values, 0), tabular::quantile(values, 1))
                                       : range_without_outliers(values);
    network.scaling.low.push_back(low);
    network.scaling.high.push_back(high);
  };
  for (const auto feature : kept) {
    const auto column = yield_input_column(cases, feature);
    network.typical.push_back(tabular::median(column));
    add_range(column);
  }
  auto targets = yield_targets(encoding, cases);
  add_range(targets);

  const double margin = yield_margin(encoding);
  for (double& target : targets) {
    target = std::lerp(margin, 1 - margin, std::clamp(network.scaling.scale(kept.size(), target), 0.0, 1.0));
  }
  std::vector<Column> examples;
  for (const auto& known : cases) examples.push_back(scale_yield_inputs(network, known.inputs));

  tabular::DeltaRule rule;
  if (!published) rule = {.rate = 4, .goal = 1e-6, .largest_error = 0.04, .decay = 0.0005, .anneal = true};
  rule.epochs = std::clamp(static_cast<int>(yield_step_budget / cases.size()), 3, rule.epochs);
  SeededRandom random(seed);
  for (int member = 0; member < (published ? 1 : members); ++member) {
    network.members.push_back(tabular::BackpropNetwork::random(kept.size(), hidden, random));
    network.members.back().train(examples, targets, rule, random);
  }
  return network;
}

double YieldNetwork::answer(std::span<const double> inputs) const {
  const auto scaled = scale_yield_inputs(*this, inputs);
  Column outputs;
  for (const auto& member : members) outputs.push_back(member.output(scaled));
  const double margin = yield_margin(encoding);
  return scaling.unscale(kept.size(), (tabular::mean(outputs) - margin) / (1 - 2 * margin));
}

double YieldNetwork::forecast(const YieldCase& asked) const {
  const double given = answer(asked.inputs);
  return encoding.form == YieldForm::published ? given : blend_yield(asked.last, asked.base * std::exp(given), trust);
}

double blend_yield(double last, double answer, double trust) {
  return is_blank(last) ? answer : last * std::pow(answer / last, trust);
}

void YieldNetwork::write(ModelPayload& payload, const std::string& key) const {
  payload.set_number(key + ".form", static_cast<double>(encoding.form));
  payload.set_number(key + ".trust", trust);
  payload.set_number(key + ".hidden", static_cast<double>(members.front().hidden));
  payload.set_number(key + ".members", static_cast<double>(members.size()));
  write_indices(payload, key + ".logged", encoding.logged);
  write_indices(payload, key + ".kept", kept);
  payload.arrays[key + ".typical"] = typical;
  payload.arrays[key + ".low"] = scaling.low;
  payload.arrays[key + ".high"] = scaling.high;
  for (std::size_t i = 0; i < members.size(); ++i) payload.arrays[fmt::format("{}.{}", key, i)] = members[i].weights;
}

Result<YieldNetwork> YieldNetwork::read(const ModelPayload& payload, const std::string& key, std::size_t features) {
  YieldNetwork network;
  const int form = PONDWATCH_TRY(payload.integer(key + ".form", 0, static_cast<int>(YieldForm::published)));
  network.encoding.form = static_cast<YieldForm>(form);
  network.encoding.logged = PONDWATCH_TRY(read_indices(payload, key + ".logged", features));
  network.kept = PONDWATCH_TRY(read_indices(payload, key + ".kept", features));
  network.trust = PONDWATCH_TRY(payload.number(key + ".trust"));
  const auto inputs = network.kept.size();
  network.typical = PONDWATCH_TRY(payload.numbers(key + ".typical", inputs));
  network.scaling.low = PONDWATCH_TRY(payload.numbers(key + ".low", inputs + 1));
  network.scaling.high = PONDWATCH_TRY(payload.numbers(key + ".high", inputs + 1));
  const std::size_t hidden = PONDWATCH_TRY(payload.integer(key + ".hidden", 1, 1000));
  const int members = PONDWATCH_TRY(payload.integer(key + ".members", 1, 100));
  for (int i = 0; i < members; ++i) {
    const auto size = tabular::BackpropNetwork::weight_count(inputs, hidden);
    auto weights = PONDWATCH_TRY(read_finite(payload, fmt::format("{}.{}", key, i), size));
    network.members.push_back({inputs, hidden, std::move(weights)});
  }
  return network;
}

}  // namespace pondwatch::planning
