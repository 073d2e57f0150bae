#pragma once

#include <functional>
#include <thread>

// What a long-running process owes the system that started it.
namespace pondwatch {

// While it lives, SIGINT and SIGTERM call `stop` and SIGHUP calls `reload`, on a thread of its own, so the
// callbacks may lock and notify. Without `reload`, SIGHUP stops too. One per process.
class SignalWatcher {
 public:
  explicit SignalWatcher(std::function<void()> stop, std::function<void()> reload = {});
  SignalWatcher(const SignalWatcher&) = delete;
  SignalWatcher& operator=(const SignalWatcher&) = delete;
  ~SignalWatcher();

 private:
  std::thread thread_;
};

// For systemd's Type=notify and WatchdogSec. They do nothing outside systemd.
void report_ready();
// Call it from the loop whose hanging should restart the process, as often as is handy: it limits itself.
void report_alive();

}  // namespace pondwatch
