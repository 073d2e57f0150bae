#include "service/workbench/learning/alert_commands.hpp"

#include <algorithm>
#include <ostream>

#include "proto/base/strings.hpp"
#include "proto/system/log.hpp"
#include "proto/types/species.hpp"
#include "service/reports/output_file.hpp"
#include "service/workbench/learning/reports.hpp"
#include "service/workbench/tables/water_log.hpp"

namespace pondwatch {
namespace {

Result<std::vector<alert::WaterSeries>> read_water_series(std::span<const std::string> files, std::string_view species,
                                                          ReadOptions options) {
  const PondSettings pond{.species = PONDWATCH_TRY(find_species(species))};
  options.water = logged_water(pond, 0);
  std::vector<alert::WaterSeries> ponds;
  for (const Path file : files) {
    const auto water = PONDWATCH_TRY(read_water_log(file, options));
    for (const auto& line : water.description) log::info("{}: {}", file.filename().string(), line);
    if (water.zone_assumed) {
      log::warning("{}: times are taken as they stand, in {}; give --timezone if the pond's clock is another",
                   file.filename().string(), water.zone.name());
    }
    ponds.push_back({file.stem().string(), water.zone, pond.species.bands, {}});
    ponds.back().add_readings(screened(water.rows.all()));
  }
  return ponds;
}

Result<alert::TrainingSettings> alert_training_settings(const TrainAlertOptions& options) {
  if (options.horizon_min < 2 || options.horizon_min > 360 || options.horizon_min % 2 != 0) {
    return bad_input("--horizon must be an even number of minutes from 2 to 360");
  }
  if (!(options.gamma >= 0 && options.gamma <= 10)) return bad_input("--gamma must be from 0 to 10");
  if (options.examples.value_or(1000) < 1000) return bad_input("--examples must be at least 1000");
  return alert::TrainingSettings{.form = *parse_enum<alert::Form>(alert::form_names, options.form),
                                 .horizon = alert::ticks(options.horizon_min * 1min),
                                 .gamma = options.gamma,
                                 .seed = static_cast<std::uint64_t>(options.seed),
                                 .examples = static_cast<std::size_t>(options.examples.value_or(0)),
                                 .show_progress = true};
}

void note_where_rules_win(AlertScores& scores) {
  for (const auto quantity : forecast_quantities) {
    const auto& score = scores.all.quantities[quantity];
    for (const auto& rule : score.rules) {
      if (rule.levels.f1() > score.levels.f1()) {
        scores.notes.push_back(
            fmt::format("For {}, \"{}\" has a higher F1 than the model.", name(quantity), rule.name));
      }
      if (rule.warnings.warned > score.normal().warned &&
          rule.warnings.false_warnings <= score.normal().false_warnings) {
        scores.notes.push_back(fmt::format("For {}, \"{}\" warns better than the model.", name(quantity), rule.name));
      }
    }
  }
  if (scores.all.night.last_night_error.mean() < scores.all.night.error.mean()) {
    scores.notes.emplace_back("For the night's minimum, \"same as last night\" beats the model.");
  }
}

void note_training_ponds(AlertScores& scores, const alert::AlertModel& model) {
  const auto data = model.provenance.find("data");
  if (data == model.provenance.end()) return;
  // It reads "pond1 (30 days), pond2 (28 days)".
  for (const auto& [pond, evaluation] : scores.ponds) {
    if ((", " + data->second).find(", " + pond + " (") != std::string::npos) {
      scores.notes.push_back(
          fmt::format("The model was trained on a log named {}; if this is it, the figures flatter it.", pond));
    }
  }
}

}  // namespace

Result<> train_alert_command(const TrainAlertOptions& options, std::ostream& out) {
  const auto settings = PONDWATCH_TRY(alert_training_settings(options));
  PONDWATCH_TRY(check_output_file(options.out, options.files));
  const auto ponds = PONDWATCH_TRY(read_water_series(options.files, options.species, options.read));
  std::optional<alert::AlertModel> fallback;
  if (auto builtin = alert::AlertModel::builtin()) fallback = std::move(*builtin);

  auto trained = PONDWATCH_TRY(alert::train_alert_model(ponds, settings, fallback));
  for (const auto& note : trained.notes) log::warning("{}", note);
  if (options.name) trained.model.name = printable(*options.name);
  if (options.credit) trained.model.provenance["credit"] = *options.credit;
  PONDWATCH_TRY(save_model_file(options.out, trained.model.to_file()));
  out << "Wrote " << trained.model.name << " to " << options.out
      << ". Score it on other ponds or later weeks with `pondwatch evaluate alert`.\n";
  return {};
}

Result<> evaluate_alert_command(const EvaluateAlertOptions& options, std::ostream& out) {
  if (options.examples < 1000) return bad_input("--examples must be at least 1000");
  const bool with_page = !options.report.html_file.empty();
  if (with_page) PONDWATCH_TRY(check_output_file(options.report.html_file, options.files, options.model));
  const auto model =
      PONDWATCH_TRY(options.model ? alert::AlertModel::load(*options.model) : alert::AlertModel::builtin());
  const auto ponds = PONDWATCH_TRY(read_water_series(options.files, options.species, options.read));

  const auto forecaster = alert::make_forecaster(model);
  AlertScores scores{model.name, options.species};
  for (const auto& pond : ponds) {
    scores.ponds.emplace_back(pond.name, alert::evaluate(*forecaster, pond));
    scores.all += scores.ponds.back().second;
  }
  if (std::ranges::all_of(scores.all.quantities.items, [](const auto& score) { return score.levels.total() == 0; })) {
    return bad_input(
        "nothing can be scored: that needs more than a day of oxygen, temperature or pH readings, at most 30 minutes "
        "apart");
  }
  note_where_rules_win(scores);
  note_training_ponds(scores, model);
  if (with_page) {
    auto study = alert::run_study(ponds, static_cast<std::uint64_t>(options.seed),
                                  static_cast<std::size_t>(options.examples), log_progress("comparing"));
    if (study) {
      scores.study = std::move(*study);
    } else {
      scores.notes.push_back(fmt::format("The networks are not compared: {}.", study.error().message));
    }
  }
  return alert_report(scores).deliver(options.report, out);
}

}  // namespace pondwatch
