#include "service/daemon/dashboard.hpp"

#include "proto/system/log.hpp"

namespace pondwatch {

void Dashboard::start(const std::shared_ptr<const Config>& config) {
  wanted_ = config;
  take(launch(config));
}

void Dashboard::reconfigure(std::shared_ptr<const Config> config) {
  wanted_ = std::move(config);
  outdated_ = true;
}

void Dashboard::poll(Millis real) {
  constexpr Millis retry_every = 5s;
  if (auto launched = change_ ? change_->take() : std::nullopt) {
    change_.reset();
    take(std::move(*launched));
  }
  if (change_ || !wanted_ || !(outdated_ || (problem_ && real >= retry_at_))) return;
  outdated_ = false;
  retry_at_ = real + retry_every;
  change_.emplace(
      [this, old = std::exchange(running_, std::nullopt), config = wanted_](const std::stop_token&) mutable {
        old.reset();
        return launch(config);
      });
}

void Dashboard::stop() {
  wanted_.reset();
  change_.reset();
  running_.reset();
}

std::optional<std::string> Dashboard::url() const {
  return running_ && running_->server ? std::optional(running_->server->url()) : std::nullopt;
}

Result<Dashboard::Running> Dashboard::launch(std::shared_ptr<const Config> config) const {
  if (!config->http.enabled) return Running{};
  auto server = PONDWATCH_TRY(web::WebServer::start(config->http, config->farm, config->feeding, clock_, backend_));
  log::info("dashboard at {}", server->url());
  return Running{std::move(config), std::move(server)};
}

void Dashboard::take(Result<Running> launched) {
  if (launched) {
    running_.emplace(std::move(*launched));
    problem_.reset();
  } else if (std::exchange(problem_, launched.error().message) != problem_) {
    log::error("the dashboard is not running: {}", *problem_);
  }
}

}  // namespace pondwatch
