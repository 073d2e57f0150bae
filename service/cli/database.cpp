// Moving the database's data, and keeping copies of it.
#include <iostream>

#include "proto/system/clock.hpp"
#include "service/cli/options.hpp"
#include "service/setup/rename_pond.hpp"
#include "service/store/backup.hpp"

namespace pondwatch {
namespace {

Result<> run_backup(const Config& config, Path file) {
  const auto& farm = config.farm;
  if (std::filesystem::is_directory(file)) {
    file /= fmt::format("pondwatch-{}-{}.db", farm.id, farm.zone.format(Clock().now().wall, "%Y%m%d-%H%M%S"));
  }
  PONDWATCH_TRY(store::back_up(farm.data_dir, file));
  std::cout << file.string() << '\n';
  return {};
}

Result<> run_restore(const Config& config, const Path& file) {
  const auto& farm = config.farm;
  const auto kept = PONDWATCH_TRY(store::restore(file, farm.data_dir, Clock().now().wall));
  std::cout << "Restored " << file.string() << ".\n";
  if (kept) std::cout << "The database that it replaces is kept as " << kept->string() << ".\n";
  return {};
}

Result<> run_rename(const Config& config, const std::string& from, const std::string& to) {
  PONDWATCH_TRY(setup::rename_pond(config.farm, from, to, Clock().now()));
  std::cout << fmt::format(
      "Pond {0} is now {1}, with its history, crop and alerts. Start the services again.\n"
      "Devices with {0} in their topics, and drivers or feeders on other boxes, need the new id too.\n",
      from, to);
  return {};
}

}  // namespace

void add_database_commands(Commands& commands) {
  static std::string file;
  commands.push_back(
      {"backup",
       "Copy the database to one checked file; works while the daemon runs",
       "pondwatch backup /media/usb --config farm.toml",
       {{"FILE,--out", &file, "A file, or a folder for a file named by the date", true}, config_option()},
       with_config(run_backup, file)});

  commands.push_back({"restore",
                      "Put a backup in place while the daemon is stopped; the present database is kept beside it",
                      "pondwatch restore /media/usb/pondwatch-farm-20260301-060000.db --config farm.toml",
                      {{"FILE", &file, "From `pondwatch backup`", true}, config_option()},
                      with_config(run_restore, file)});

  static std::string old_id;
  static std::string new_id;
  commands.push_back({"rename",
                      "Give a pond's history, crop and alerts to its new id, while the services are stopped",
                      "pondwatch rename p1 north-1 --config farm.toml",
                      {{"OLD", &old_id, "The id that the config no longer has", true},
                       {"NEW", &new_id, "The id that the config has now", true},
                       config_option()},
                      with_config(run_rename, old_id, new_id)});
}

}  // namespace pondwatch
