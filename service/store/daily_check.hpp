#pragma once

#include "proto/system/background.hpp"
#include "proto/system/files.hpp"

namespace pondwatch::store {

// Reads the whole database soon after the start and then daily, beside the loop, so that damage is found before the
// rows are needed. For one thread.
class DailyCheck {
 public:
  explicit DailyCheck(Path file) : file_(std::move(file)) {}

  // Gives the damage, once a check has found some. `now` is steady, and 0 at the start.
  std::optional<Error> poll(Millis now);

 private:
  Path file_;
  Millis due_at_ = 10s;
  std::optional<Background<Result<>>> running_;
};

}  // namespace pondwatch::store
