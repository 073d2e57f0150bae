#pragma once

#include "proto/base/time.hpp"
#include "proto/system/files.hpp"

namespace pondwatch::store {

// Writes one consistent, checked and synced copy of the database, also while the daemon runs. `file` appears whole
// or not at all.
Result<> back_up(const Path& data_dir, const Path& file);

// Puts a backup in place while the daemon is stopped. Returns where the database that it replaces was kept, if there
// was one.
Result<std::optional<Path>> restore(const Path& file, const Path& data_dir, Time now);

// Held by the daemon for as long as it runs.
Result<Descriptor> lock_data(const Path& data_dir);
bool data_locked(const Path& data_dir);

}  // namespace pondwatch::store
