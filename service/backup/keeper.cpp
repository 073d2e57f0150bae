#include "service/backup/keeper.hpp"

#include <csignal>

namespace pondwatch::backup {

std::vector<std::string> scheduled_command(const Path& config_file) {
  return {"/proc/self/exe", "backup", "--scheduled", "--config", std::filesystem::absolute(config_file).string()};
}

Keeper::~Keeper() {
  if (!child_) return;
  child_->signal(SIGKILL);
  // A process that waits for a dead device cannot end, and its destructor would wait with it.
  if (!child_->wait(1s)) static_cast<void>(child_.release());
}

std::optional<Condition> Keeper::poll(const Config& config, Now now) {
  constexpr Millis look_every = 2s;
  if (!watching_since_ || folder_ != config.backup.folder) {
    watching_since_ = now.steady;
    folder_ = config.backup.folder;
    problem_.clear();
    look_at_ = now.steady + 1s;  // By then a new database has its id.
  }
  if (now.steady < look_at_) return std::nullopt;
  look_at_ = now.steady + look_every;

  if (child_) reap(now.steady);
  auto standing = read_standing(config);
  if (standing.last_good != good_before_child_) problem_.clear();
  if (standing.problem.empty()) standing.problem = problem_;
  const bool rested = !tried_at_ || now.steady - *tried_at_ >= retry_after;
  const bool ours_to_make = !command_.empty() && config.backup.daily && folder_;
  if (ours_to_make && !child_ && rested && is_due(standing, config.farm.zone, now.wall)) start(standing, now.steady);
  return backup_condition(config, standing, now.wall, now.steady - *watching_since_);
}

void Keeper::start(const Standing& standing, Millis now) {
  tried_at_ = child_started_ = now;
  good_before_child_ = standing.last_good;
  auto child = ChildProcess::start({.command = command_, .output = "/dev/null"});  // Its log goes to ours.
  if (child) {
    child_ = std::make_unique<ChildProcess>(std::move(*child));
  } else {
    problem_ = child.error().message;
  }
}

void Keeper::reap(Millis now) {
  const auto code = child_->wait(0ms);
  const bool hangs = now - child_started_ > longest_backup;
  if (hangs) {
    child_->signal(SIGKILL);
    problem_ = "it did not finish";
  } else if (code) {
    problem_ = *code == 0 ? "" : fmt::format("it ended with exit code {}; the log says why", *code);
  }
  if (code) child_.reset();
}

}  // namespace pondwatch::backup
