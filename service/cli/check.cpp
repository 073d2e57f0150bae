#include <iostream>

#include "models/alert/model.hpp"
#include "models/feed/feed_model.hpp"
#include "proto/system/log.hpp"
#include "service/cli/command.hpp"
#include "service/config/config.hpp"
#include "service/learning/models_in_use.hpp"

namespace pondwatch {
namespace {

std::vector<std::string> config_warnings(const Config& config) {
  auto warnings = driver_warnings(config.drivers, config.farm);
  for (auto& line : feeder_warnings(config.feeders)) warnings.push_back(std::move(line));
  if (config.farm.ponds().empty()) warnings.emplace_back("there are no [[ponds]], so nothing is watched");
  for (const auto& pond : config.farm.ponds()) {
    if (!pond.meals.empty() && pond.species.feed_table.rows.empty()) {
      warnings.push_back(
          fmt::format("pond {} has meals, but {} has no feed_table, so it gets no ration", pond.id, pond.species.name));
    }
  }
  return warnings;
}

Result<> run_check(const Path& config_file) {
  const auto config = PONDWATCH_TRY(load_config(config_file));
  if (config.bloom.model) PONDWATCH_TRY(load_bloom_watch(config.bloom));
  if (config.learning.alert_model) PONDWATCH_TRY(load_alert_model(*config.learning.alert_model));
  if (config.learning.feed_model) PONDWATCH_TRY(load_feed_model(*config.learning.feed_model));
  for (const auto& warning : config_warnings(config)) log::warning("{}", warning);
  const auto& farm = config.farm;
  std::cout << fmt::format("{} is valid: farm {}, {} pond(s), time zone {}, data in {}\n", config_file.string(),
                           farm.id, farm.ponds().size(), farm.zone.name(), farm.data_dir.string());
  return {};
}

const Registration check_registration([] {
  static std::string config;
  return Command{"check",
                 "Check a config and the models that it names, changing nothing",
                 "pondwatch check --config farm.toml",
                 {config_option(config)},
                 [] { return run_check(config); }};
});

}  // namespace
}  // namespace pondwatch
