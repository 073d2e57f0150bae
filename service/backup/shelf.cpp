#include "service/backup/shelf.hpp"

#include <algorithm>
#include <set>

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

Shelf own_dailies(Shelf shelf, std::string_view farm, std::string_view database_id, Time now) {
  std::erase_if(shelf, [&](const Shelved& one) {
    const auto& label = one.label;
    const bool own = label.farm == farm && !database_id.empty() && label.database_id == database_id;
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
  constexpr std::size_t days_of_doubt = 7;
  if (own_dailies(shelf, latest.farm, latest.database_id, latest.made).size() >= days_of_doubt) return std::nullopt;
  const auto fuller = std::ranges::find_if(shelf, [&](const Shelved& one) {
    return one.label.farm == latest.farm && one.label.database_id != latest.database_id && one.label.rows > latest.rows;
  });
  return fuller == shelf.end() ? std::nullopt : std::optional(fuller->file);
}

}  // namespace pondwatch::backup
