#include "models/planning/yield.hpp"

#include <algorithm>

namespace pondwatch::planning {
namespace {

// Without its features a forecast is no surer than "same as last". Of normal steps, 80% are within 1.6 mean steps.
constexpr double swings_without_features = 1.6;

}  // namespace

double YieldModel::swing(std::span<const PastYield> past) const {
  past = past.last(std::min<std::size_t>(past.size(), 6));
  double sum = 2 * typical_swing;
  double count = 2;
  for (std::size_t i = 1; i < past.size(); ++i, ++count) {
    sum += std::abs(std::log(past[i].outcome / past[i - 1].outcome));
  }
  return sum / count;
}

YieldForecasts YieldModel::forecast_with(const YieldNetwork& chosen, const YieldTable& table) const {
  YieldForecasts forecasts(table.outcomes.size());
  for (const auto& rows : table.series()) {
    std::vector<PastYield> past;   // With forecasts in place of blanks.
    std::vector<PastYield> known;  // Without.
    double steps_ahead = 1;
    bool any_lost = false;
    for (const auto row : rows) {
      if (!past.empty() || !chosen.encoding.needs_past()) {
        const double value = chosen.forecast(chosen.encoding.make_case(table, past, row));
        const bool blind =
            std::ranges::any_of(chosen.kept, [&](auto kept) { return is_blank(table.columns[kept][row]); });
        const double swings = blind ? std::max(range_swings, swings_without_features) : range_swings;
        const double reach = std::exp(std::min(swings * swing(known) * std::sqrt(steps_ahead), 10.0));
        forecasts[row] = {value, value / reach, value * reach};
      } else if (any_lost) {
        forecasts[row] = {0, 0, blank};  // Nothing but losses so far: no base for a ratio, nor for an upper end.
      }
      const double outcome = table.outcomes[row];
      any_lost = any_lost || outcome == 0;
      if (outcome > 0) {
        past.push_back(known.emplace_back(PastYield{row, outcome}));
        steps_ahead = 1;
      } else if (is_blank(outcome) && !past.empty() && forecasts[row]->value > 0) {
        past.push_back({row, forecasts[row]->value});
        ++steps_ahead;
      }
    }
  }
  return forecasts;
}

// Each network has its own scaling, so all three keep theirs in the payload.
ModelFile YieldModel::to_file() const {
  ModelFile file{.kind = ModelKind::yield, .inputs = features};
  auto& payload = file.payload;
  network.write(payload, "network");
  unselected.write(payload, "unselected");
  as_published.write(payload, "as_published");
  payload.arrays["gain_ratios"] = gain_ratios;
  for (const auto& trial : sizes_tried) {
    payload.arrays["sizes"].push_back(trial.size);
    payload.arrays["size_errors"].push_back(trial.error);
  }
  payload.set_number("typical_swing", typical_swing);
  payload.set_number("range_swings", range_swings);
  payload.set_number("validation_error", validation_error);
  payload.set_number("validation_baseline", validation_baseline);
  write_names(payload, "warnings", warnings);
  for (const auto& input : check_inputs) file.checks.push_back({input, {network.answer(input)}});
  return file;
}

Result<YieldModel> YieldModel::from_file(const ModelFile& file) {
  const auto& payload = file.payload;
  const auto count = file.inputs.size();
  PONDWATCH_TRY(check_model_inputs(file, 0));
  YieldModel model;
  model.features = file.inputs;
  model.network = PONDWATCH_TRY(YieldNetwork::read(payload, "network", count));
  model.unselected = PONDWATCH_TRY(YieldNetwork::read(payload, "unselected", count));
  model.as_published = PONDWATCH_TRY(YieldNetwork::read(payload, "as_published", count));
  model.gain_ratios = PONDWATCH_TRY(read_finite(payload, "gain_ratios", count));
  const auto sizes = PONDWATCH_TRY(read_indices(payload, "sizes", 1001));
  const auto errors = PONDWATCH_TRY(read_finite(payload, "size_errors", sizes.size()));
  for (std::size_t i = 0; i < sizes.size(); ++i) model.sizes_tried.push_back({static_cast<int>(sizes[i]), errors[i]});
  model.typical_swing = PONDWATCH_TRY(payload.number("typical_swing"));
  model.range_swings = PONDWATCH_TRY(payload.number("range_swings"));
  model.validation_error = PONDWATCH_TRY(payload.number("validation_error"));
  model.validation_baseline = PONDWATCH_TRY(payload.number("validation_baseline"));
  model.warnings = PONDWATCH_TRY(read_names(payload, "warnings"));
  for (const auto& check : file.checks) model.check_inputs.push_back(check.input);
  PONDWATCH_TRY(
      replay_checks(file, count, [&](std::span<const double> input) { return Column{model.network.answer(input)}; }));
  return model;
}

}  // namespace pondwatch::planning
