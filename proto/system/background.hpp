#pragma once

#include <future>
#include <optional>
#include <stop_token>
#include <thread>

#include "proto/base/time.hpp"

namespace pondwatch {

// Gives the calling thread the processor and the disk only when others leave them free.
void yield_to_other_work();

// A job on a thread of its own. Destroying it asks the job to stop, and waits for that.
template <class T>
class Background {
 public:
  // `job` takes a std::stop_token.
  template <class Job>
  explicit Background(Job job) {
    std::packaged_task<T(std::stop_token)> task(std::move(job));
    result_ = task.get_future();
    thread_ = std::jthread(std::move(task));
  }

  // Gives the result once, if the job ends within this time.
  std::optional<T> take(Millis patience = 0ms) {
    if (!result_.valid() || result_.wait_for(patience) != std::future_status::ready) return std::nullopt;
    return result_.get();
  }

 private:
  std::future<T> result_;
  std::jthread thread_;
};

}  // namespace pondwatch
