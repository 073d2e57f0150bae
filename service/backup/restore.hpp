#pragma once

#include <ostream>

#include "service/backup/restore_plan.hpp"

namespace pondwatch::backup {

// Brings a farm back from a backup, or from the newest good one in a folder. It tells `out` what it will do, and then,
// unless it is a dry run, does that. Whatever it replaces is kept.
Result<> restore_farm(const Path& source, const RestoreRequest& request, bool dry_run, Time now, std::ostream& out);

}  // namespace pondwatch::backup
