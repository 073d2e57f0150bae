#include "drivers/feeder/run.hpp"
#include "proto/system/signals.hpp"
#include "service/cli/command.hpp"
#include "service/config/config.hpp"

namespace pondwatch {
namespace {

Result<> feeder_command(const Path& config_file) {
  const auto config = PONDWATCH_TRY(load_config(config_file));
  std::atomic<bool> stop = false;
  const SignalWatcher signals([&] { stop = true; });
  return run_feeder(config.farm, config.mqtt, config.feeders, Clock(), stop);
}

const Registration feeder_registration([] {
  static std::string config;
  return Command{"feeder",
                 "Dispense the daemon's meals through the configured relays",
                 "pondwatch feeder --config farm.toml",
                 {config_option(config)},
                 [] { return feeder_command(config); }};
});

}  // namespace
}  // namespace pondwatch
