#include <mutex>

#include "proto/system/log.hpp"
#include "proto/system/signals.hpp"
#include "service/cli/command.hpp"
#include "service/daemon/daemon.hpp"
#include "service/learning/model_loader.hpp"

namespace pondwatch {
namespace {

Result<> run_serve(const Path& config_file) {
  std::mutex mutex;
  std::unique_ptr<Daemon> daemon;
  bool stopping = false;
  const SignalWatcher signals(
      [&] {
        const std::lock_guard lock(mutex);
        stopping = true;
        if (daemon) daemon->stop();
      },
      [&] {
        auto config = load_config(config_file);
        const std::lock_guard lock(mutex);
        if (daemon) daemon->reload(std::move(config));
      });

  auto config = PONDWATCH_TRY(load_config(config_file));
  if (config.farm.ponds().empty()) log::warning("{} has no [[ponds]], so nothing is watched", config_file.string());
  std::unique_lock lock(mutex);
  while (!stopping) {
    daemon = PONDWATCH_TRY(Daemon::start(std::move(config), {.retrain_command = retrain_command(config_file)}));
    report_ready();
    lock.unlock();
    daemon->run();
    lock.lock();
    config = daemon->config();
    daemon.reset();
  }
  return {};
}

const Registration serve_registration([] {
  static std::string config;
  return Command{"serve",
                 "Run the daemon: store readings, raise alerts and order meals. SIGHUP reloads the config",
                 "pondwatch serve --config farm.toml",
                 {config_option(config)},
                 [] { return run_serve(config); }};
});

}  // namespace
}  // namespace pondwatch
