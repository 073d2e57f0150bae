#include <iostream>
#include <nlohmann/json.hpp>

#include "models/alert/alert_model.hpp"
#include "service/cli/reader_options.hpp"
#include "service/reports/output_file.hpp"
#include "service/workbench/learning/alert_findings.hpp"
#include "service/workbench/learning/water_files.hpp"

namespace pondwatch {
namespace {

struct EvaluateAlertOptions {
  std::vector<std::string> files;
  std::optional<std::string> model;
  std::string species = "whiteleg_shrimp";
  bool json = false;
  std::optional<std::string> report;
  int seed = 1;
  int examples = 50'000;
  ReadOptions read;
};

void note_training_ponds(AlertFindings& findings, const alert::AlertModel& model) {
  const auto data = model.provenance.find("data");
  if (data == model.provenance.end()) return;
  for (const auto& [pond, evaluation] : findings.ponds) {
    if ((", " + data->second).find(", " + pond + " (") != std::string::npos) {
      findings.notes.push_back(
          fmt::format("The model was trained on a log named {}; if this is it, the figures flatter it.", pond));
    }
  }
}

Result<> run_evaluate_alert(const EvaluateAlertOptions& options) {
  if (options.examples < 1000) return bad_input("--examples must be at least 1000");
  auto inputs = options.files;
  if (options.model) inputs.push_back(*options.model);
  if (options.report) PONDWATCH_TRY(check_output_file(*options.report, inputs));
  const auto model =
      PONDWATCH_TRY(options.model ? alert::AlertModel::load(*options.model) : alert::AlertModel::builtin());
  const auto ponds = PONDWATCH_TRY(read_water_series(options.files, options.species, options.read));
  auto findings = PONDWATCH_TRY(evaluate_ponds(*alert::make_forecaster(model), ponds, options.species));
  note_training_ponds(findings, model);

  if (options.report) {
    auto study = alert::run_study(ponds, static_cast<std::uint64_t>(options.seed),
                                  static_cast<std::size_t>(options.examples), log_progress("comparing"));
    if (study) {
      findings.study = std::move(*study);
    } else {
      findings.notes.push_back(fmt::format("The networks are not compared: {}.", study.error().message));
    }
    PONDWATCH_TRY(to_report(findings).save(*options.report));
  }
  std::cout << (options.json ? as_json(findings).dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n'
                             : to_text(findings));
  return {};
}

const Registration evaluate_alert_registration([] {
  static EvaluateAlertOptions options;
  return Command{"evaluate alert", "Score the water forecasts on logs, beside the simple rules",
                 "pondwatch evaluate alert pond1.csv pond2.csv --species nile_tilapia --timezone Asia/Kolkata\n"
                 "pondwatch evaluate alert pond1.csv --model alert.json --report alert.html",
                 with_reader_options(
                     {{"FILE", &options.files, "Water logs, one per pond", true},
                      {"--model", &options.model, "A file from `train alert`; by default the built-in model"},
                      {"--species", &options.species, "Whose bands to score with"},
                      {"--json", &options.json, "Print JSON"},
                      {"--report", &options.report, "Also train rival networks, and write an HTML page with plots"},
                      {"--seed", &options.seed, "For the report's networks"},
                      {"--examples", &options.examples, "How long to train each of the report's networks"}},
                     options.read),
                 [] { return run_evaluate_alert(options); }};
});

}  // namespace
}  // namespace pondwatch
