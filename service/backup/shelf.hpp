#pragma once

#include "service/backup/backup_file.hpp"

// The backups in a folder, and which of them may go.
namespace pondwatch::backup {

struct Shelved {
  Path file;
  Label label;
  std::uintmax_t bytes = 0;
};
using Shelf = std::vector<Shelved>;  // Newest first.

// Those that have a label.
Shelf read_shelf(const Path& folder);

// A restored database gets an id of its own, "<the backup's id>@<when that was made>/<random>". So what the original
// saved afterwards is never taken for its past, whether that ran on or the wrong file was restored.
std::string id_after_restoring(const Label& backup);
// Whether the database with this id is the backup's, or grew out of that backup or a later one.
bool is_past_of(const Label& backup, std::string_view database_id);
// The newest backup of each database that no other has grown out of. Those dated after `now` count apart, as either
// their clock or this one is wrong.
Shelf newest_of_each(const Shelf& shelf, Time now);

// The only ones that are ever deleted: this database's daily backups that nobody has renamed, and none that is dated
// after `now`. So neither a new, empty box nor a clock that has gone back costs an earlier backup.
Shelf own_dailies(Shelf shelf, std::string_view farm, std::string_view database_id, Time now);

// All but the newest of each of the last 7 days, 4 weeks and 6 months that have one. Only days with a backup count, so
// a clock that leaps ahead ages the others by one day.
Shelf thinned_out(const Shelf& dailies, const Zone& zone);
// The oldest that together free this much, but neither the newest nor the newest that lacks no file. None if they
// cannot.
Shelf to_make_room(const Shelf& dailies, std::uintmax_t bytes);

// While this database has only begun to be backed up: the newest backup of the same farm from another with more in it.
std::optional<Path> fuller_backup(const Shelf& shelf, const Label& latest);

}  // namespace pondwatch::backup
