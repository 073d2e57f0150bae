#pragma once

#include <memory>
#include <optional>
#include <string>

#include "proto/system/clock.hpp"
#include "service/config/config.hpp"

namespace pondwatch {

struct DaemonOptions {
  Clock clock;
  std::optional<Time> built;  // Instead of the build's time, for a clock that is meant to run in the past.
  bool log_alerts = true;
  std::vector<std::string> retrain_command;  // Empty: no scheduled retraining.
};

// Wires the engine to the broker, the journal, the dashboard, the contacts and the models. It decides nothing.
class Daemon {
 public:
  // Fails if another daemon has the data folder, the database is a newer version's, or the dashboard would be unsafe.
  // A broker that is down, a full disk or a damaged database are alerts, not failures.
  static Result<std::unique_ptr<Daemon>> start(Config config, const DaemonOptions& options = {});
  ~Daemon();

  // Until stop(), or until a database that could not be opened can be, which takes a new Daemon.
  void run();

  // These are safe from any thread.
  void stop();
  // A bad config, or one that changes the farm's id, data folder or broker, leaves the old one running.
  void reload(Result<Config> config);
  [[nodiscard]] bool online() const;

  // As of the start; nullopt without a dashboard.
  [[nodiscard]] std::optional<std::string> dashboard_url() const;
  // The one in use. Not while run() is running.
  [[nodiscard]] const Config& config() const;

 private:
  class Loop;
  explicit Daemon(std::unique_ptr<Loop> loop);

  std::unique_ptr<Loop> loop_;
};

}  // namespace pondwatch
