#include "service/backup/shelf.hpp"

#include <algorithm>
#include <set>

#include "proto/base/strings.hpp"
#include "service/store/backup.hpp"

namespace pondwatch::backup {

Shelf read_shelf(const Path& folder) {
  Shelf shelf;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (entry.path().extension() != ".db" || entry.is_symlink(error)) continue;
    if (auto label = read_label(entry.path()))
      shelf.push_back({entry.path(), std::move(*label), entry.file_size(error)});
  }
  std::ranges::sort(shelf, std::greater(), [](const Shelved& one) { return std::tie(one.label.made, one.file); });
  return shelf;
}

std::string id_after_restoring(const Label& backup) {
  return fmt::format("{}@{}/{}", backup.database_id, to_epoch_ms(backup.made), store::new_database_id());
}

bool is_past_of(const Label& backup, std::string_view database_id) {
  if (backup.database_id == database_id) return true;
  if (!database_id.starts_with(backup.database_id + "@")) return false;
  const auto rest = database_id.substr(backup.database_id.size() + 1);
  return static_cast<double>(to_epoch_ms(backup.made)) <= parse_finite(rest.substr(0, rest.find('/')));
}

Shelf newest_of_each(const Shelf& shelf, Time now) {
  Shelf newest;
  for (const auto& one : shelf) {
    const auto follows_it = [&](const Shelved& newer) {
      return newer.label.farm == one.label.farm && is_past_of(one.label, newer.label.database_id) &&
             (newer.label.made > now) == (one.label.made > now);
    };
    if (std::ranges::none_of(newest, follows_it)) newest.push_back(one);
  }
  return newest;
}

Shelf own_dailies(Shelf shelf, std::string_view farm, std::string_view database_id, Time now) {
  std::erase_if(shelf, [&](const Shelved& one) {
    const auto& label = one.label;
    const bool own = label.farm == farm && !label.database_id.empty() && is_past_of(label, database_id);
    return !own || one.file.filename() != label.daily_name || label.made > now;
  });
  return shelf;
}

Shelf thinned_out(const Shelf& dailies, const Zone& zone) {
  struct Rule {
    const char* period;  // As a date's format.
    std::size_t kept;
    std::set<std::string> filled;
  };
  std::array<Rule, 3> rules{{{"%F", 7}, {"%G-%V", 4}, {"%Y-%m", 6}}};
  Shelf needless;
  for (const auto& daily : dailies) {
    bool needed = false;
    for (auto& [period, kept, filled] : rules) {
      if (filled.size() < kept && filled.insert(zone.format(daily.label.made, period)).second) needed = true;
    }
    if (!needed) needless.push_back(daily);
  }
  return needless;
}

Shelf to_make_room(const Shelf& dailies, std::uintmax_t bytes) {
  const auto newest_whole =
      std::ranges::find_if(dailies, [](const Shelved& one) { return one.label.unreadable.empty(); });
  Shelf oldest;
  std::uintmax_t freed = 0;
  for (auto left = dailies.size(); left > 1 && freed < bytes; --left) {
    if (newest_whole != dailies.end() && dailies[left - 1].file == newest_whole->file) continue;
    oldest.push_back(dailies[left - 1]);
    freed += oldest.back().bytes;
  }
  return freed >= bytes ? oldest : Shelf();
}

std::optional<Path> fuller_backup(const Shelf& shelf, const Label& latest) {
  constexpr int days_of_doubt = 7;
  const auto own = own_dailies(shelf, latest.farm, latest.database_id, latest.made);
  const auto of_this_database = [&](const Shelved& one) { return one.label.database_id == latest.database_id; };
  if (std::ranges::count_if(own, of_this_database) >= days_of_doubt) return std::nullopt;
  const auto fuller = std::ranges::find_if(shelf, [&](const Shelved& one) {
    return one.label.farm == latest.farm && !is_past_of(one.label, latest.database_id) && one.label.rows > latest.rows;
  });
  return fuller == shelf.end() ? std::nullopt : std::optional(fuller->file);
}

}  // namespace pondwatch::backup
