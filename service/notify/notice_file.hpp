#pragma once

#include <optional>

#include "proto/sqlite/sqlite.hpp"
#include "service/farm/notices/policy.hpp"

namespace pondwatch::notify {

// Keeps the policy's memory in a small database of its own. Trouble with the disk is logged and never stops a
// notification: the memory is then just not saved until the disk works again.
class NoticeFile {
 public:
  explicit NoticeFile(Path file) : file_(std::move(file)) {}

  // Empty without a usable file. Moments are stored as wall time, and none comes back as later than `now`.
  Memory load(Now now);
  // Writes what has changed. False while that is failing.
  bool save(const Memory& memory, Now now);

 private:
  void open();
  template <class Work>
  bool attempt(Now now, Work work);

  Path file_;
  std::optional<sqlite::Database> database_;
  std::optional<Memory> saved_;  // What the file holds, if we know.
  std::optional<Millis> failed_at_;
};

}  // namespace pondwatch::notify
