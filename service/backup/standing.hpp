#pragma once

#include <optional>
#include <string>

#include "proto/types/alert.hpp"
#include "service/config/config.hpp"

// How the daily backups stand. Whoever makes them writes it to the data folder, so that the daemon and `status` never
// touch a stick that may hang.
namespace pondwatch::backup {

inline constexpr Millis retry_after = 1h;
inline constexpr Millis longest_backup = 3h;

struct Standing {
  std::optional<Time> last_good;
  std::string file;     // That backup.
  std::string problem;  // Of the last try; empty if it went well.
  std::string fuller;   // See fuller_backup().
  bool open_to_others = false;
};

// Empty if there is none for the configured folder.
Standing read_standing(const Config& config);
Result<> write_standing(const Config& config, const Standing& standing);
// For a restore: it was about the database that is gone.
void forget_standing(const Path& data_dir);

// Once from each noon to the next, so that a failure is heard of by day.
bool is_due(const Standing& standing, const Zone& zone, Time now);

// The alert. nullopt leaves it as it is: a daemon that has just started cannot yet tell whether backups are made.
std::optional<Condition> backup_condition(const Config& config, const Standing& standing, Time now, Millis running_for);

// For a farm that wants daily backups and has no folder for them.
std::vector<std::string> no_place_warnings(const Config& config);
// For `status`, in English.
std::string describe(const Config& config, const Standing& standing, Time now);

}  // namespace pondwatch::backup
