#include "service/store/store.hpp"

#include <algorithm>

#include "proto/system/log.hpp"
#include "service/store/salvage.hpp"

namespace pondwatch::store {
namespace {

// A larger file would take too long to check while ponds go unwatched; its damage shows when a page is used.
constexpr std::int64_t checked_up_to_bytes = 64 << 20;
// An import holds the lock for seconds. The loop tries again later instead of waiting.
constexpr Millis loop_patience = 10ms;

// The ends of those stored incidents that a run which could not read them has raised under new ids.
std::vector<Alert> raised_again(std::vector<Alert> stored, const std::vector<Alert>& newer, Time now) {
  std::erase_if(stored, [&](const Alert& old) {
    return std::ranges::none_of(newer, [&](const Alert& alert) {
      return alert.id != old.id && alert.pond == old.pond && alert.subject == old.subject;
    });
  });
  for (auto& alert : stored) {
    alert.event = AlertEvent::cleared;
    alert.level = Level::none;
    alert.time = now;
  }
  return stored;
}

}  // namespace

// Runs the work, and once more on a new database if the old one turns out to be damaged.
template <class Work>
auto Store::attempt(Now now, Work work) -> Result<decltype(work())> {
  return sqlite::guard([&] {
    try {
      return work();
    } catch (const sqlite::Exception& error) {
      busy_ = error.kind == sqlite::Exception::Kind::busy;
      if (error.kind != sqlite::Exception::Kind::damaged) throw;
      log::error("{}", error.what());
    }
    set_aside(now);
    return work();
  });
}

Result<std::unique_ptr<Store>> Store::open(const Path& data_dir, Now now) {
  std::unique_ptr<Store> store(new Store(database_path(data_dir)));
  try {
    store->connect(now);
  } catch (const sqlite::Exception& error) {
    if (error.kind == sqlite::Exception::Kind::foreign) return fail("{}", error.what());
    store->readings_ = {};
    if (error.kind == sqlite::Exception::Kind::damaged) {
      log::error("{}", error.what());
      static_cast<void>(sqlite::guard([&] { store->set_aside(now); }));  // A failure leaves it unavailable.
    } else {
      store->stop_using({error.what()});
    }
  }
  return store;
}

std::unique_ptr<Store> Store::in_memory(Now now) {
  std::unique_ptr<Store> store(new Store(":memory:"));
  store->database_ = open_for_writing(store->file_);
  store->clock_ = now.wall;
  return store;
}

void Store::connect(Now now) {
  // SQLite takes an empty file for a new database, but a journal shows that this one has been in use.
  if (std::error_code error; std::filesystem::file_size(file_, error) == 0 &&
                             std::filesystem::exists(file_.parent_path() / "journal", error)) {
    throw sqlite::Exception(sqlite::Exception::Kind::damaged, fmt::format("{} has been emptied", file_.string()));
  }
  database_ = open_for_writing(file_);
  if (database_->integer("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size") <=
      checked_up_to_bytes) {
    check_integrity(*database_);
  }
  auto checkpoint = database_->query("SELECT ticket, tail_from, clock FROM checkpoint");
  checkpoint.next();
  tail_from_ = checkpoint.time(1);
  clock_ = checkpoint.time(2);
  ticket_ = std::max(checkpoint.integer(0), readings_.recover(*database_, now));
  database_->set_patience(loop_patience);
}

void Store::set_aside(Now now) {
  if (database_) database_->leave_untouched();
  database_ = open_for_writing(":memory:");
  readings_.streams().write_all_again();
  tail_from_ = Time::max();
  try {
    damage_ = Damage{move_aside(file_, now.wall), true};
    auto fresh = open_for_writing(file_);
    damage_->meal_log_lost = !salvage(damage_->kept_as, *fresh);
    fresh->set_patience(loop_patience);
    database_ = std::move(fresh);
  } catch (const sqlite::Exception& error) {
    unavailable_ = Error{error.what()};
    throw;
  }
}

void Store::stop_using(Error error) {
  database_ = open_for_writing(":memory:");
  unavailable_ = std::move(error);
}

void Store::give_up(const Error& error, Now now) {
  log::error("{}", error.message);
  if (!error.damaged) return stop_using(error);
  static_cast<void>(sqlite::guard([&] { set_aside(now); }));  // A failure leaves it unavailable.
}

bool Store::hand_over(Now now) {
  if (!unavailable_) return false;
  const auto handed = sqlite::guard([&] {
    const auto file = open_for_writing(file_);
    sqlite::Transaction transaction(*file);
    Changes{raised_again(Reader(file).open_incidents().value_or(std::vector<Alert>{}), changes_.alerts, now.wall)}
        .write(*file);
    Changes{changes_.alerts}.write(*file);
    file->run("UPDATE checkpoint SET clock = clock + 1");  // Proves that there is room, even without alerts.
    transaction.commit();
  });
  if (handed) changes_.alerts.clear();
  return handed.has_value();
}

Novelty Store::screen_repeats(LoggedReading& logged, Now now) {
  // When the disk cannot tell, the alarms get to see the reading.
  return attempt(now, [&] { return readings_.screen_repeats(*database_, logged, now); }).value_or(Novelty::fresh);
}

bool Store::add(const LoggedReading& logged, Now now) {
  return attempt(now, [&] { return readings_.add(*database_, logged, ticket_, now); }).value_or(false);
}

std::optional<StoredRecord> Store::record(std::string_view pond, std::string_view id) const {
  for (const auto& stored : changes_.records) {
    if (stored.pond == pond && stored.record.id == id) return stored;
  }
  return reader().record(pond, id).value_or(std::nullopt);
}

StoredHistory Store::history(std::string_view pond) const {
  auto records = reader().records(pond);
  auto meals = reader().meals(pond);
  if (!records || !meals) return {};
  for (const auto& stored : changes_.records) {
    if (stored.pond == pond) records->push_back(stored);
  }
  for (const auto& meal : changes_.meals) {
    if (meal.pond != pond) continue;
    std::erase_if(*meals, [&](const Meal& stored) { return stored.command.id == meal.command.id; });
    meals->push_back(meal);
  }
  return {std::move(*records), std::move(*meals)};
}

std::optional<Alert> Store::incident(std::string_view id) const {
  const auto& waiting = changes_.alerts;
  const auto found = std::find_if(waiting.rbegin(), waiting.rend(), [&](const Alert& alert) { return alert.id == id; });
  return found != waiting.rend() ? *found : reader().incident(id).value_or(std::nullopt);
}

bool Store::needs_checkpoint(Time now) const {
  return changes_.pressing() || readings_.needs_checkpoint(tail_from_, now);
}

Result<std::vector<PondAck>> Store::commit(const Commit& how, Now now) {
  if (unavailable_) return fail(*unavailable_);
  const auto tail_from = sample_end(now.wall) - sample_period;
  const bool checkpoint = PONDWATCH_TRY(attempt(now, [&] {
    // SQLite syncs only a commit that writes something, which a checkpoint always does.
    const bool full = how.checkpoint || how.once.pressing() || needs_checkpoint(now.wall) || readings_.waiting() == 0;
    database_->execute(how.sync ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
    sqlite::Transaction transaction(*database_);
    readings_.write(*database_, full, now.wall);
    if (full) {
      changes_.write(*database_);
      how.once.write(*database_);
      database_->run("DELETE FROM checkpoint");
      database_->run("INSERT INTO checkpoint VALUES (?, ?, ?)", ticket_, tail_from, clock_);
    }
    transaction.commit();
    return full;
  }));
  readings_.written(checkpoint, now);
  if (checkpoint) {
    changes_ = {};
    tail_from_ = tail_from;
  }
  return how.sync ? readings_.streams().take_acks() : std::vector<PondAck>{};
}

Result<Pruned> Store::prune(const Retention& retention, Now now) {
  return attempt(now, [&] {
    database_->execute("PRAGMA synchronous = NORMAL");
    return prune_some(*database_, retention, now.wall);
  });
}

}  // namespace pondwatch::store
