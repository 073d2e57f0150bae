#include "service/backup/daily.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "proto/system/log.hpp"
#include "service/backup/shelf.hpp"
#include "service/backup/standing.hpp"
#include "service/store/backup.hpp"
#include "service/store/reader.hpp"

namespace pondwatch::backup {
namespace {

void delete_backups(const Shelf& backups, std::string_view reason) {
  for (const auto& backup : backups) {
    if (::unlink(backup.file.c_str()) == 0) log::info("deleted {} {}", backup.file.string(), reason);
  }
}

// A full stick would otherwise stay full, as thinning follows only a good backup.
Result<> make_room(const Config& config, const Path& folder, Time now) {
  const auto reader = PONDWATCH_TRY(store::Reader::open(config.farm.data_dir));
  const auto database_id = PONDWATCH_TRY(reader.note(store::database_id_note)).value_or("");
  const auto dailies = own_dailies(read_shelf(folder), config.farm.id, database_id, now);
  if (dailies.empty()) return {};
  constexpr std::uintmax_t room_to_grow = 20'000'000;
  const auto& newest = dailies.front();
  const auto needed = newest.bytes + std::min(newest.bytes, room_to_grow + newest.bytes / 10);
  std::error_code error;
  const auto available = std::filesystem::space(folder, error).available;
  if (available >= needed) return {};
  const auto oldest = to_make_room(dailies, needed - available);
  if (!oldest.empty() && check_seal(newest.file)) delete_backups(oldest, "to make room");
  return {};
}

Result<Made> back_up_to_folder(const Config& config, Time now) {
  PONDWATCH_TRY(check_backup_folder(config));
  const auto& folder = config.backup.folder.value();
  remove_daily_drafts(config, folder);
  PONDWATCH_TRY(make_room(config, folder, now));
  return back_up_daily(config, folder, now);
}

// A backup that lacks a file is tried again every hour. It stands for the earlier tries, and for no whole backup.
void delete_earlier_tries(const Made& made) {
  const auto& label = made.label;
  auto tries = own_dailies(read_shelf(made.file.parent_path()), label.farm, label.database_id, label.made);
  std::erase_if(tries, [&](const Shelved& one) { return one.file == made.file || one.label.unreadable.empty(); });
  delete_backups(tries, "as a newer try stands for it");
}

Standing shelve(const Config& config, const Made& made) {
  const auto& label = made.label;
  const auto shelf = read_shelf(made.file.parent_path());
  Standing standing{.last_good = label.made,
                    .file = made.file,
                    .fuller = fuller_backup(shelf, label).value_or(""),
                    .open_to_others = made.open_to_others};
  auto needless = thinned_out(own_dailies(shelf, label.farm, label.database_id, label.made), config.farm.zone);
  std::erase_if(needless, [&](const Shelved& one) { return one.file == made.file; });
  delete_backups(needless, "as newer ones stand for it");
  return standing;
}

}  // namespace

Result<Made> make_daily_backup(const Config& config, Time now) {
  if (!config.backup.folder) return bad_input("name a file or folder, or set `folder` under [backup] in the config");
  // The lock is on the folder itself, so that root and the daemon's user can both take it.
  const auto& data_dir = config.farm.data_dir;
  const Descriptor lock(::open(data_dir.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock) return fail(file_error("open", data_dir));
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) return fail("an earlier backup is still running");

  auto made = back_up_to_folder(config, now);
  auto standing = read_standing(config);
  if (!made) {
    standing.problem = made.error().message;
  } else if (!made->label.unreadable.empty()) {
    delete_earlier_tries(*made);
    standing.problem = fmt::format("{} lacks what could not be read: {}", made->file.string(), made->label.unreadable);
  } else {
    standing = shelve(config, *made);
  }
  const auto written = write_standing(config, standing);
  if (!standing.problem.empty()) return fail("{}", standing.problem);
  PONDWATCH_TRY(written);
  return made;
}

Result<> check_backup_folder(const Config& config) {
  const auto& folder = config.backup.folder.value();
  if (std::error_code error; !std::filesystem::is_directory(folder, error)) {
    return fail("there is no folder {}, so the stick may be unplugged or not mounted", folder.string());
  }
  if (!config.backup.same_disk && is_on_own_disk(folder, config.farm.data_dir)) {
    return fail(
        "{} is on the box's own disk, so the stick may be unplugged or not mounted. If that is meant, set same_disk = "
        "true",
        folder.string());
  }
  return {};
}

}  // namespace pondwatch::backup
