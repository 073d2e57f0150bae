#include <iostream>

#include "models/alert/training.hpp"
#include "proto/base/strings.hpp"
#include "proto/system/log.hpp"
#include "service/cli/reader_options.hpp"
#include "service/reports/output_file.hpp"
#include "service/workbench/learning/water_files.hpp"

namespace pondwatch {
namespace {

struct TrainAlertOptions {
  std::vector<std::string> files;
  std::string out;
  std::string species = "whiteleg_shrimp";
  std::string form = "full";
  int horizon_min = 60;
  double gamma = alert::TrainingSettings{}.gamma;
  int seed = 1;
  std::optional<int> examples;
  std::optional<std::string> name;
  std::optional<std::string> credit;
  ReadOptions read;
};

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

Result<> run_train_alert(const TrainAlertOptions& options) {
  const auto settings = PONDWATCH_TRY(alert_training_settings(options));
  PONDWATCH_TRY(check_output_file(options.out, options.files));
  const auto ponds = PONDWATCH_TRY(read_water_series(options.files, options.species, options.read));
  std::optional<alert::AlertModel> spare;
  if (auto builtin = alert::AlertModel::builtin()) spare = std::move(*builtin);

  auto trained = PONDWATCH_TRY(alert::train_alert_model(ponds, settings, spare));
  for (const auto& note : trained.notes) log::warning("{}", note);
  if (options.name) trained.model.name = printable(*options.name);
  if (options.credit) trained.model.provenance["credit"] = *options.credit;
  PONDWATCH_TRY(save_model_file(options.out, trained.model.to_file()));
  std::cout << "Wrote " << trained.model.name << " to " << options.out
            << ". Score it on other ponds or later weeks with `pondwatch evaluate alert`.\n";
  return {};
}

const Registration train_alert_registration([] {
  static TrainAlertOptions options;
  return Command{
      "train alert", "Train the water forecaster on logs of oxygen, temperature and pH",
      "pondwatch train alert pond1.csv pond2.csv --species nile_tilapia --timezone Asia/Kolkata --out alert.json\n"
      "pondwatch train alert pond1.csv --form published --horizon 2 --out published.json",
      with_reader_options({{"FILE", &options.files, "Water logs, one per pond", true},
                           {"--out", &options.out, "The model file to write", true},
                           {"--species", &options.species, "Whose bands get the most practice; the model follows any"},
                           {"--form",
                            &options.form,
                            "What the network reads",
                            false,
                            {alert::form_names.begin(), alert::form_names.end()}},
                           {"--horizon", &options.horizon_min, "Minutes ahead that the level is forecast"},
                           {"--gamma", &options.gamma, "The weight of the transition penalty"},
                           {"--seed", &options.seed, "The same seed and data give the same model"},
                           {"--examples", &options.examples, "How long to train; by default as suits the data"},
                           {"--name", &options.name, "What forecasts call the model"},
                           {"--credit", &options.credit, "A note on the data, kept in the file"}},
                          options.read),
      [] { return run_train_alert(options); }};
});

}  // namespace
}  // namespace pondwatch
