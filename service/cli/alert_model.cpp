// `train alert` and `evaluate alert`.
#include <iostream>

#include "service/cli/command.hpp"
#include "service/cli/reader_options.hpp"
#include "service/workbench/learning/alert_commands.hpp"

namespace pondwatch {
namespace {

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
      [] { return train_alert_command(options, std::cout); }};
});

const Registration evaluate_alert_registration([] {
  static EvaluateAlertOptions options;
  return Command{
      "evaluate alert", "Score the water forecasts on logs, beside the simple rules",
      "pondwatch evaluate alert pond1.csv pond2.csv --species nile_tilapia --timezone Asia/Kolkata\n"
      "pondwatch evaluate alert pond1.csv --model alert.json --report alert.html",
      with_reader_options(
          {{"FILE", &options.files, "Water logs, one per pond", true},
           {"--model", &options.model, "A file from `train alert`; by default the built-in model"},
           {"--species", &options.species, "Whose bands to score with"},
           {"--json", &options.report.json, "Print JSON"},
           {"--report", &options.report.html_file, "Also train rival networks, and write an HTML page with plots"},
           {"--seed", &options.seed, "For the report's networks"},
           {"--examples", &options.examples, "How long to train each of the report's networks"}},
          options.read),
      [] { return evaluate_alert_command(options, std::cout); }};
});

}  // namespace
}  // namespace pondwatch
