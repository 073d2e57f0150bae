#include "service/daemon/status.hpp"

#include <iostream>

#include "proto/system/clock.hpp"
#include "service/cli/command.hpp"

namespace pondwatch {
namespace {

Result<> run_status(const Path& config_file, bool json) {
  const auto config = PONDWATCH_TRY(load_config(config_file));
  std::cout << PONDWATCH_TRY(farm_status(config, Clock().now().wall, json));
  return {};
}

const Registration status_registration([] {
  static std::string config;
  static bool json = false;
  return Command{"status",
                 "Show the ponds, open alerts, what is stored or was refused, and how the forecasts have scored",
                 "pondwatch status --config farm.toml",
                 {config_option(config), {"--json", &json, "Print JSON"}},
                 [] { return run_status(config, json); }};
});

}  // namespace
}  // namespace pondwatch
