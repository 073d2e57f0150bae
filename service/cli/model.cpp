#include <iostream>

#include "proto/system/clock.hpp"
#include "service/cli/options.hpp"
#include "service/setup/ownership.hpp"
#include "service/workbench/learning/retraining.hpp"

namespace pondwatch {
namespace {

struct ModelOptions {
  std::optional<std::string> kind;
  bool scheduled = false;
  int seed = 1;

  [[nodiscard]] std::optional<ModelKind> chosen_kind() const {
    return kind ? std::optional(*kind == "alert" ? ModelKind::alert : ModelKind::feed) : std::nullopt;
  }
};

Result<> run_model_retrain(const Config& config, const ModelOptions& options) {
  setup::create_files_as_owner_of(config.farm.data_dir);
  give_way_to_the_daemon();
  const RetrainOptions retrain{options.chosen_kind(), options.scheduled, static_cast<std::uint64_t>(options.seed)};
  const auto lines =
      PONDWATCH_TRY(retrain_models(config.farm, config.feeding, config.learning, retrain, Clock().now().wall));
  for (const auto& line : lines) std::cout << line << '\n';
  return {};
}

Result<> run_model_rollback(const Config& config, const ModelOptions& options) {
  setup::create_files_as_owner_of(config.farm.data_dir);
  const auto done = PONDWATCH_TRY(roll_back_model(config.farm.data_dir, config.learning, options.chosen_kind()));
  std::cout << done << '\n';
  return {};
}

Result<> run_model_list(const Config& config) {
  std::cout << describe_models(config.farm, config.learning);
  return {};
}

}  // namespace

void add_model_commands(Commands& commands) {
  static ModelOptions options;
  commands.push_back({"model retrain",
                      "Retrain from the farm's database, and use what wins on the latest data",
                      "pondwatch model retrain --config farm.toml\npondwatch model retrain alert --config farm.toml",
                      {{"KIND", &options.kind, "Only this model", false, {"alert", "feed"}},
                       config_option(),
                       {"--seed", &options.seed, "The same seed and data give the same model"},
                       {"--scheduled", &options.scheduled, "As the daemon runs it: quiet, and respecting a rollback"}},
                      with_config(run_model_retrain, options)});

  commands.push_back({"model rollback",
                      "Return to the model that was in use before",
                      "pondwatch model rollback alert --config farm.toml",
                      {{"KIND", &options.kind, "By default the model that was replaced last", false, {"alert", "feed"}},
                       config_option()},
                      with_config(run_model_rollback, options)});

  commands.push_back({"model list",
                      "Show the models in use, and why they won",
                      "pondwatch model list --config farm.toml",
                      {config_option()},
                      with_config(run_model_list)});
}

}  // namespace pondwatch
