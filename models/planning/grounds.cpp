#include "models/planning/grounds.hpp"

#include <algorithm>
#include <array>

#include "models/tabular/statistics.hpp"
#include "proto/base/strings.hpp"

namespace pondwatch::planning {
namespace {

constexpr std::array grounds_ridges{0.25, 1.0, 4.0, 16.0, 64.0};
constexpr std::array grounds_half_lives{0.0, 6.0, 3.0};
constexpr std::size_t grounds_validation_years = 3;
constexpr double any_year = std::numeric_limits<double>::infinity();

// Only a third of the cells are central and the ridge draws scores towards that third, so 0.5 would miss too many.
GroundsSettings starting_grounds_settings(int hidden) {
  return {.hidden = hidden, .spread = 0.5, .ridge = 4, .threshold = 0.46, .month_circle = true};
}

// The ridge term and half-life with the least squared error on the last years, each forecast from those before it.
GroundsSettings tune_grounds(const GroundsTable& table, GroundsSettings settings, const Training& training) {
  const auto years = tabular::distinct_values(table.years);
  const auto held_out = std::span(years).last(std::min(years.size() / 2, grounds_validation_years));
  if (held_out.empty()) return settings;

  Column errors(grounds_half_lives.size() * grounds_ridges.size());
  std::size_t fits = 0;
  for (const double year : held_out) {
    const auto before = table.in_years(-any_year, year);
    const auto scored = table.in_years(year, year + 1);
    auto error = errors.begin();
    for (const double half_life : grounds_half_lives) {
      settings.half_life_years = half_life;
      for (const auto& machine : GroundsMachine::fit(before, settings, grounds_ridges, training.seed)) {
        const auto scores = machine.scores(scored);
        for (std::size_t row = 0; row < scores.size(); ++row) *error += std::pow(scores[row] - scored.outcomes[row], 2);
        ++error;
      }
      training.report("validation fit", ++fits, held_out.size() * grounds_half_lives.size());
    }
  }
  const auto best = tabular::smallest(errors);
  settings.half_life_years = grounds_half_lives[best / grounds_ridges.size()];
  settings.ridge = grounds_ridges[best % grounds_ridges.size()];
  return settings;
}

Result<> check_grounds_rows(const GroundsTable& rates, const GroundsTable& labelled) {
  if (labelled.rows() < grounds_least_rows) {
    return bad_input("too few rows: {} training rows have a catch rate above zero, and at least {} are needed",
                     labelled.rows(), grounds_least_rows);
  }
  auto caught = tabular::distinct_values(rates.outcomes);
  std::erase(caught, 0.0);
  if (caught.size() < 2) return bad_input("one class only: every catch rate is the same, so no cell is better");
  if (std::ranges::max(labelled.outcomes) == 0) {
    return bad_input("one class only: no month has three cells with a catch, so no cell is in a top third");
  }
  if (rates.factors.size() > grounds_factor_limit || labelled.rows() * rates.factors.size() > grounds_value_limit) {
    return bad_input("{} rows of {} features are over the limit of {} features and {} values", labelled.rows(),
                     rates.factors.size(), grounds_factor_limit, grounds_value_limit);
  }
  return {};
}

void warn_of_catch_factors(const GroundsTable& rates, Names& warnings) {
  for (std::size_t factor = 0; factor < rates.factors.size(); ++factor) {
    const auto name = lower(rates.factors[factor]);
    const bool named = std::ranges::any_of(std::array{"catch", "hook", "cpue"},
                                           [&](const char* word) { return name.find(word) != std::string::npos; });
    if (!named && std::abs(tabular::pearson(rates.columns[factor], rates.outcomes)) < 0.95) continue;
    warnings.push_back(fmt::format(
        "\"{}\" looks like catch or effort. That is not known before fishing and gives away the target; leave it out",
        printable(rates.factors[factor])));
  }
}

Result<GroundsTable> read_grounds_history(const ModelFile& file) {
  const auto& payload = file.payload;
  GroundsTable history{file.inputs};
  for (const auto kind : PONDWATCH_TRY(read_indices(payload, "kinds", 4))) {
    history.kinds.push_back(static_cast<FactorKind>(kind));
  }
  const auto classes = PONDWATCH_TRY(read_indices(payload, "history.central", 2));
  history.outcomes.assign(classes.begin(), classes.end());
  const auto rows = classes.size();
  if (rows == 0 || history.kinds.size() != file.inputs.size()) return bad_input("the model's history is incomplete");
  history.years = PONDWATCH_TRY(read_finite(payload, "history.years", rows));
  history.months = PONDWATCH_TRY(read_finite(payload, "history.months", rows));
  if (payload.has("history.latitudes")) {
    history.latitudes = PONDWATCH_TRY(payload.numbers("history.latitudes", rows));
    history.longitudes = PONDWATCH_TRY(payload.numbers("history.longitudes", rows));
  }
  for (std::size_t i = 0; i < file.inputs.size(); ++i) {
    history.columns.push_back(PONDWATCH_TRY(payload.numbers(fmt::format("history.{}", i), rows)));
  }
  return history;
}

}  // namespace

Result<GroundsModel> train_grounds(const GroundsTable& rates, const Training& training, int hidden) {
  if (hidden < 1 || hidden > grounds_hidden_limit) {
    return bad_input("the hidden size must be from 1 to {}", grounds_hidden_limit);
  }
  const auto labelled = label_grounds(rates);
  PONDWATCH_TRY(check_grounds_rows(rates, labelled));
  GroundsModel model;
  const auto usable = PONDWATCH_TRY(usable_features(labelled.factors, labelled.columns, model.warnings));
  model.history = labelled.with_factors(usable);
  warn_of_catch_factors(rates, model.warnings);

  model.settings.hidden = hidden;
  if (!training.published) model.settings = tune_grounds(model.history, starting_grounds_settings(hidden), training);
  model.machine = GroundsMachine::fit(model.history, model.settings, training.seed);
  training.report("final fit", 1, 1);
  return model;
}

ModelFile GroundsModel::to_file() const {
  ModelFile file{.kind = ModelKind::grounds, .inputs = history.factors, .scaling = machine.encoder.scaling};
  auto& payload = file.payload;
  payload.set_number("hidden", settings.hidden);
  payload.set_number("spread", settings.spread);
  payload.set_number("ridge", settings.ridge);
  payload.set_number("half_life_years", settings.half_life_years);
  payload.set_number("threshold", settings.threshold);
  payload.set_number("soft", settings.soft ? 1 : 0);
  payload.set_number("month_circle", settings.month_circle ? 1 : 0);
  payload.set_number("central_longitude", machine.encoder.central_longitude);
  payload.set_floats("hidden_weights", machine.elm.hidden_weights);
  payload.arrays["output_weights"] = machine.elm.output_weights;
  write_names(payload, "warnings", warnings);

  for (const auto kind : history.kinds) payload.arrays["kinds"].push_back(static_cast<double>(kind));
  payload.arrays["history.central"] = history.outcomes;
  payload.arrays["history.years"] = history.years;
  payload.arrays["history.months"] = history.months;
  if (!history.latitudes.empty()) {
    payload.arrays["history.latitudes"] = history.latitudes;
    payload.arrays["history.longitudes"] = history.longitudes;
  }
  for (std::size_t i = 0; i < history.columns.size(); ++i) {
    payload.arrays[fmt::format("history.{}", i)] = history.columns[i];
  }
  for (const auto row : check_rows(history.rows())) {
    const auto input = tabular::row_of(history.columns, row);
    file.checks.push_back({input, {machine.score(input)}});
  }
  return file;
}

Result<GroundsModel> GroundsModel::from_file(const ModelFile& file) {
  const auto& payload = file.payload;
  PONDWATCH_TRY(check_model_inputs(file, file.inputs.size()));
  GroundsModel model;
  auto& settings = model.settings;
  settings.hidden = PONDWATCH_TRY(payload.integer("hidden", 1, grounds_hidden_limit));
  settings.spread = PONDWATCH_TRY(payload.number("spread"));
  settings.ridge = PONDWATCH_TRY(payload.number("ridge"));
  settings.half_life_years = PONDWATCH_TRY(payload.number("half_life_years"));
  settings.threshold = PONDWATCH_TRY(payload.number("threshold"));
  settings.soft = PONDWATCH_TRY(payload.integer("soft", 0, 1)) == 1;
  settings.month_circle = PONDWATCH_TRY(payload.integer("month_circle", 0, 1)) == 1;
  model.history = PONDWATCH_TRY(read_grounds_history(file));
  model.warnings = PONDWATCH_TRY(read_names(payload, "warnings"));

  auto& [encoder, elm] = model.machine;
  const double centre = PONDWATCH_TRY(payload.number("central_longitude"));
  encoder = {model.history.kinds, file.scaling, centre, settings.soft, settings.month_circle};
  elm.inputs = encoder.inputs();
  elm.hidden_weights = PONDWATCH_TRY(payload.floats("hidden_weights", (elm.inputs + 1) * settings.hidden));
  elm.output_weights = PONDWATCH_TRY(read_finite(payload, "output_weights", settings.hidden));
  PONDWATCH_TRY(replay_checks(file, file.inputs.size(),
                              [&](std::span<const double> row) { return Column{model.machine.score(row)}; }));
  return model;
}

}  // namespace pondwatch::planning
