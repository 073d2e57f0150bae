#pragma once

#include "service/backup/make.hpp"

namespace pondwatch::backup {

// Backs up to the configured folder, thins it out, and writes down how that went.
Result<Made> make_daily_backup(const Config& config, Time now);

// Why the configured folder cannot take backups, as far as that shows without writing to it.
Result<> check_backup_folder(const Config& config);

}  // namespace pondwatch::backup
