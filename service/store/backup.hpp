#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "proto/base/time.hpp"
#include "proto/system/files.hpp"

// The database's part in a backup. service/backup adds the farm's other files.
namespace pondwatch::store {

// The note that tells a database from one that was started afresh for the same farm, or has lost rows since.
inline constexpr std::string_view database_id_note = "database_id";
std::string new_database_id();

// Writes one consistent and checked copy of the database over `draft`, also while the daemon runs. It is not synced.
Result<> back_up(const Path& data_dir, const Path& draft);

// Refuses a file that is missing, blank, another program's or a newer release's. It takes a moment at any size.
Result<> require_database(const Path& file);

struct RestoreSteps {
  std::vector<std::string_view> tables_to_drop;  // What the backup holds beside the database.
  std::function<Result<>()> once_checked;        // Nothing has been replaced until this is called.
  std::string database_id = new_database_id();
};

// Puts a backup's database in place while the daemon is stopped, without the messages that it had yet to send. The
// database that it replaces is set aside with its journal and unsent notifications. Returns where, if there was one.
Result<std::optional<Path>> restore(const Path& file, const Path& data_dir, Time now, const RestoreSteps& steps = {});

// From a restore until forget_restore(). The database then lacks the meals that were given after its backup.
bool freshly_restored(const Path& data_dir);
void forget_restore(const Path& data_dir);

// Held by the daemon for as long as it runs.
Result<Descriptor> lock_data(const Path& data_dir);
bool data_locked(const Path& data_dir);

}  // namespace pondwatch::store
