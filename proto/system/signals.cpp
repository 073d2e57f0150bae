#include "proto/system/signals.hpp"

#include <semaphore.h>
#include <systemd/sd-daemon.h>

#include <atomic>
#include <chrono>
#include <csignal>

namespace pondwatch {
namespace {

// A handler may touch only lock-free atomics and post a semaphore. Handlers, unlike a blocked mask, are not
// inherited by the programs that we start.
sem_t signal_posted;
std::atomic<bool> stop_wanted;
std::atomic<bool> reload_wanted;
std::atomic<bool> watcher_leaving;

void note_signal(int number) {
  (number == SIGHUP ? reload_wanted : stop_wanted) = true;
  sem_post(&signal_posted);
}

void handle_signals_with(void (*handler)(int)) {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) std::signal(number, handler);
}

}  // namespace

SignalWatcher::SignalWatcher(std::function<void()> stop, std::function<void()> reload) {
  sem_init(&signal_posted, 0, 0);
  watcher_leaving = false;
  handle_signals_with(note_signal);
  thread_ = std::thread([stop = std::move(stop), reload = std::move(reload)] {
    while (!watcher_leaving) {
      sem_wait(&signal_posted);
      if (reload_wanted.exchange(false)) reload ? reload() : stop();
      if (stop_wanted.exchange(false)) stop();
    }
  });
}

SignalWatcher::~SignalWatcher() {
  handle_signals_with(SIG_DFL);
  watcher_leaving = true;
  sem_post(&signal_posted);
  thread_.join();
}

void report_ready() { sd_notify(0, "READY=1"); }

void report_alive() {
  static std::atomic<std::chrono::seconds> last;
  const auto second = std::chrono::floor<std::chrono::seconds>(std::chrono::steady_clock::now().time_since_epoch());
  if (last.exchange(second) != second) sd_notify(0, "WATCHDOG=1");
}

}  // namespace pondwatch
