#include "service/daemon/commit_pacer.hpp"

#include <algorithm>
#include <utility>

namespace pondwatch {
namespace {
constexpr int worth_a_commit = 100;  // Messages.
constexpr int largest_batch = 10000;
constexpr Millis gathering_time = 250ms;
constexpr Millis prompt_allowance = 1min;
}  // namespace

void CommitPacer::note_message(Millis now) {
  note_change(now);
  messages_ = std::min(messages_ + 1, largest_batch);
}

void CommitPacer::note_change(Millis now) { changed_at_ = changed_at_.value_or(now); }

// The commit after a large one is prompt too, as it holds the end of the backlog.
bool CommitPacer::earned() const { return std::max(messages_, messages_before_) >= worth_a_commit; }

Millis CommitPacer::sync_due() const {
  return std::clamp(syncs_paid_until_, synced_at_ + prompt_sync_every, synced_at_ + sync_every);
}

std::optional<Millis> CommitPacer::deadline() const {
  if (failing_since_) return retry_at_;
  if (!changed_at_) return unsynced_ ? std::optional(sync_due()) : std::nullopt;
  if (messages_ == largest_batch) return changed_at_;
  const auto gathered = *changed_at_ + gathering_time;
  if (earned()) return gathered;
  const auto paced = std::max(gathered, committed_at_ + commit_every);
  return unsynced_ ? std::min(paced, sync_due()) : paced;
}

bool CommitPacer::wants_sync(Millis now) const { return earned() || failing_since_ || now >= sync_due(); }

void CommitPacer::committed(bool synced, Millis now) {
  if (synced && !earned() && now >= sync_due()) {
    syncs_paid_until_ = std::max(syncs_paid_until_, now - prompt_allowance) + sync_every;
  }
  if (synced) synced_at_ = now;
  committed_at_ = now;
  unsynced_ = !synced;
  changed_at_.reset();
  failing_since_.reset();
  messages_before_ = std::exchange(messages_, 0);
}

void CommitPacer::failed(Millis now) {
  failing_since_ = failing_since_.value_or(now);
  // Each try writes everything that waits, so they get rarer as that grows.
  retry_at_ = now + std::clamp<Millis>((now - *failing_since_) / 10, gathering_time, 30s);
}

}  // namespace pondwatch
