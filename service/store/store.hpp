#pragma once

#include <memory>
#include <optional>
#include <string>

#include "service/farm/intake/archive.hpp"
#include "service/store/changes.hpp"
#include "service/store/reader.hpp"
#include "service/store/reading_log.hpp"
#include "service/store/retention.hpp"

namespace pondwatch::store {

// What became of a damaged database.
struct Damage {
  Path kept_as;
  bool meal_log_lost = false;  // Meals or records could not all be copied from it.
};

// The daemon's side of the database. Changes wait in memory until commit(), and stay there if it fails, so nothing
// here can stop an alarm. For the loop's thread only.
class Store final : public Archive {
 public:
  // Fails only for a database that is not ours to touch. A damaged one is set aside. If it cannot be opened at all,
  // as on a full disk, the store reads as empty and is not available().
  static Result<std::unique_ptr<Store>> open(const Path& data_dir, Now now);
  // An empty one that leaves nothing on disk.
  static std::unique_ptr<Store> in_memory(Now now);

  [[nodiscard]] bool available() const { return !unavailable_; }
  // Whether the last failure was only another process's lock.
  [[nodiscard]] bool busy() const { return busy_; }
  // Sees only what is committed.
  [[nodiscard]] Reader reader() const { return Reader(database_); }
  // After a read has failed: sets the database aside if it is damaged, and otherwise stops using it.
  void give_up(const Error& error, Now now);
  // While it is not available(): tries to write the alerts raised meanwhile to the file, so that they keep their ids.
  // If that succeeds, a new Store should take over. Readings and records reach it through the journal.
  bool hand_over(Now now);
  std::optional<Damage> take_damage() { return std::exchange(damage_, std::nullopt); }

  // Messages up to this one need not be handled again.
  [[nodiscard]] std::int64_t ticket() const { return ticket_; }
  // The changes that follow come from this message.
  void begin_message(std::int64_t ticket) { ticket_ = ticket; }
  // The latest wall time that any run has recorded.
  [[nodiscard]] Time clock() const { return clock_; }
  void set_clock(Time clock) { clock_ = clock; }

  Novelty screen_repeats(LoggedReading& logged, Now now) override;
  // For the reading just screened. False if it had to be dropped.
  bool add(const LoggedReading& logged, Now now);

  // Unlike the reader, these include what waits for the next commit.
  [[nodiscard]] std::optional<StoredRecord> record(std::string_view pond, std::string_view id) const override;
  [[nodiscard]] StoredHistory history(std::string_view pond) const override;
  [[nodiscard]] std::optional<Alert> incident(std::string_view id) const override;
  Changes& changes() { return changes_; }

  [[nodiscard]] std::size_t readings_waiting() const { return readings_.waiting(); }
  [[nodiscard]] bool needs_checkpoint(Time now) const;

  struct Commit {
    bool checkpoint = false;  // Even if none is needed.
    bool sync = false;        // Return only once it would survive a power cut.
    Changes once;             // Written with the rest, but forgotten if that fails: the meals about to be ordered.
  };
  // After a synced commit, the acknowledgements to send.
  Result<std::vector<PondAck>> commit(const Commit& how, Now now);

  // Only straight after a checkpoint.
  Result<Pruned> prune(const Retention& retention, Now now);

 private:
  explicit Store(Path file) : file_(std::move(file)) {}

  void connect(Now now);
  void set_aside(Now now);
  void stop_using(Error error);
  template <class Work>
  auto attempt(Now now, Work work) -> Result<decltype(work())>;

  Path file_;
  std::shared_ptr<sqlite::Database> database_;
  std::optional<Error> unavailable_;
  std::optional<Damage> damage_;
  bool busy_ = false;
  ReadingLog readings_;
  Changes changes_;
  std::int64_t ticket_ = 0;
  Time tail_from_;
  Time clock_;
};

}  // namespace pondwatch::store
