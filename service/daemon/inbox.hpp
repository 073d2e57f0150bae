#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <optional>

#include "proto/types/record.hpp"
#include "service/store/journal.hpp"

namespace pondwatch {

struct Delivery {
  store::Arrival arrival;                        // Its ticket is 0 if it was not worth writing down.
  std::optional<std::promise<Receipt>> receipt;  // For a sender in this process.
};

// The way from other threads to the loop. A message is in the journal before post() returns, and so before the
// broker hears that it has arrived.
class Inbox {
 public:
  explicit Inbox(const Path& journal_folder) : journal_(journal_folder) {}

  // Before any post(): visits the messages after that ticket, and continues the count.
  Result<> recover(std::int64_t after_ticket, std::int64_t last_stored,
                   const std::function<void(const store::Arrival&)>& visit);

  // Waits while the loop is far behind, which leaves a backlog with the broker instead of in memory.
  void post(Delivery delivery, bool write_down = true);
  void wake();
  // Waits for messages or a wake(), at most this long.
  std::deque<Delivery> take(std::chrono::microseconds patience);

  // The database has synced everything up to this ticket.
  void release(std::int64_t ticket);
  // From now on post() does not wait.
  void close();
  void seal();

 private:
  std::mutex mutex_;
  std::condition_variable filled_;
  std::condition_variable emptied_;
  store::Journal journal_;
  std::deque<Delivery> queue_;
  std::size_t bytes_ = 0;
  std::int64_t ticket_ = 0;
  bool woken_ = false;
  bool closed_ = false;
};

}  // namespace pondwatch
