#pragma once

#include <memory>

#include "proto/system/child_process.hpp"
#include "service/backup/standing.hpp"

namespace pondwatch::backup {

// The command that makes the daily backup if it is due.
std::vector<std::string> scheduled_command(const Path& config_file);

// The daemon's part in the daily backups: it starts each as a process of its own, where a stick that hangs holds up
// nothing else, and watches how they stand. For one thread.
class Keeper {
 public:
  // Without a command, something else makes them, such as the package's timer.
  explicit Keeper(std::vector<std::string> command) : command_(std::move(command)) {}
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  ~Keeper();

  // Gives the alert's condition now and then.
  std::optional<Condition> poll(const Config& config, Now now);
  // After a reload, one that has failed is tried again at once.
  void reconfigure() { tried_at_.reset(); }

 private:
  void start(const Standing& standing, Millis now);
  void reap(Millis now);

  std::vector<std::string> command_;
  std::optional<Path> folder_;
  std::optional<Millis> watching_since_;
  Millis look_at_{};
  std::optional<Millis> tried_at_;
  std::unique_ptr<ChildProcess> child_;
  Millis child_started_{};
  std::optional<Time> good_before_child_;
  std::string problem_;  // For a child that could not write down its own.
};

}  // namespace pondwatch::backup
