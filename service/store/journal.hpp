#pragma once

#include <deque>
#include <functional>
#include <string>

#include "proto/base/time.hpp"
#include "proto/system/files.hpp"

namespace pondwatch::store {

// A message as it came from the broker.
struct Arrival {
  std::int64_t ticket = 0;  // Counts up, also across restarts.
  Time received;
  bool retained = false;
  std::string topic;
  std::string payload;
  bool waited = false;  // In the broker, while the daemon was away.
  bool operator==(const Arrival&) const = default;
};

// Messages that the broker has let go of and the database does not have yet. It outlives a killed process; it is
// never synced, so a power cut can take its last moments. For one thread at a time.
class Journal {
 public:
  // No count gets this far, so such an entry is damaged. Counting on from it could overflow.
  static constexpr std::int64_t impossible_ticket = std::int64_t{1} << 62;

  // Finds what earlier runs left.
  explicit Journal(Path folder);

  // Oldest first. A torn end is left out. `visit` may call release().
  Result<> each_after(std::int64_t ticket, const std::function<void(const Arrival&)>& visit) const;

  // False if it could not be written. It then waits in memory, up to a limit, and is tried again with the next one.
  bool append(const Arrival& arrival);
  // Deletes the full files that hold nothing after `ticket`.
  void release(std::int64_t ticket);
  // Starts an empty file, so that all the others can be released and the count still survives.
  void seal();
  [[nodiscard]] std::int64_t last_ticket() const { return segments_.empty() ? 0 : segments_.back().last; }

 private:
  struct Segment {
    std::int64_t first = 0;
    std::int64_t last = 0;
  };
  struct Entry {
    std::int64_t ticket = 0;
    std::string bytes;
  };
  void write_waiting();
  bool write(const Entry& entry);
  void drop_first_waiting();
  bool start_segment(std::int64_t first);
  [[nodiscard]] Path path_of(const Segment& segment) const;

  Path folder_;
  std::deque<Segment> segments_;
  Descriptor file_;  // The last segment, if it is still being filled.
  std::size_t file_bytes_ = 0;
  std::deque<Entry> waiting_;
  std::size_t waiting_bytes_ = 0;
};

}  // namespace pondwatch::store
