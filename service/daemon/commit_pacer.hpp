#pragma once

#include <optional>

#include "proto/base/time.hpp"

namespace pondwatch {

// When to commit and when to sync. Each costs the flash a few pages however little it holds, so a quiet farm does
// both seldom, while a busy one earns more by the number of its messages. Times are real and steady.
class CommitPacer {
 public:
  static constexpr Millis commit_every = 4s;
  static constexpr Millis sync_every = 20s;
  // For the first few after a start or a lull, when someone may be watching for the acknowledgements.
  static constexpr Millis prompt_sync_every = 8s;

  void note_message(Millis now);
  // Something else wants saving.
  void note_change(Millis now);

  // nullopt while there is nothing to commit or sync.
  [[nodiscard]] std::optional<Millis> deadline() const;
  // Whether a commit made now should also sync.
  [[nodiscard]] bool wants_sync(Millis now) const;
  [[nodiscard]] std::optional<Millis> failing_since() const { return failing_since_; }

  void committed(bool synced, Millis now);
  void failed(Millis now);

 private:
  [[nodiscard]] bool earned() const;
  [[nodiscard]] Millis sync_due() const;

  std::optional<Millis> changed_at_;  // The first change that is not committed.
  bool unsynced_ = false;
  Millis committed_at_ = -sync_every;
  Millis synced_at_ = -sync_every;
  Millis syncs_paid_until_ = Millis::min();  // Each unearned sync moves it on by `sync_every`.
  int messages_ = 0;                         // Since the last commit.
  int messages_before_ = 0;                  // In the last commit.
  std::optional<Millis> failing_since_;
  Millis retry_at_{};
};

}  // namespace pondwatch
