#include <iostream>

#include "drivers/runner/run.hpp"
#include "proto/system/signals.hpp"
#include "service/cli/command.hpp"
#include "service/config/config.hpp"

namespace pondwatch {
namespace {

struct DriversOptions {
  std::string config;
  bool once = false;
};

Result<> drivers_command(const DriversOptions& options) {
  const auto config = PONDWATCH_TRY(load_config(options.config));
  if (options.once) return read_probes_once(config.farm, config.drivers, std::cout);
  std::atomic<bool> stop = false;
  const SignalWatcher signals([&] { stop = true; });
  return run_drivers(config.farm, config.mqtt, config.drivers, Clock(), stop);
}

const Registration drivers_registration([] {
  static DriversOptions options;
  return Command{"drivers",
                 "Read the configured probes and publish their readings",
                 "pondwatch drivers --config farm.toml --once\npondwatch drivers --config farm.toml",
                 {config_option(options.config),
                  {"--once", &options.once, "Read each probe, print its answer or what to check, and exit"}},
                 [] { return drivers_command(options); }};
});

}  // namespace
}  // namespace pondwatch
