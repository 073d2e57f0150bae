#include "service/store/backup.hpp"

#include <iostream>

#include "proto/system/clock.hpp"
#include "service/cli/command.hpp"
#include "service/config/config.hpp"

namespace pondwatch {
namespace {

Result<> run_backup(const Path& config_file, Path file) {
  const auto farm = PONDWATCH_TRY(load_config(config_file)).farm;
  if (std::filesystem::is_directory(file)) {
    file /= fmt::format("pondwatch-{}-{}.db", farm.id, farm.zone.format(Clock().now().wall, "%Y%m%d-%H%M%S"));
  }
  PONDWATCH_TRY(store::back_up(farm.data_dir, file));
  std::cout << file.string() << '\n';
  return {};
}

Result<> run_restore(const Path& config_file, const Path& file) {
  const auto farm = PONDWATCH_TRY(load_config(config_file)).farm;
  const auto kept = PONDWATCH_TRY(store::restore(file, farm.data_dir, Clock().now().wall));
  std::cout << "Restored " << file.string() << ".\n";
  if (kept) std::cout << "The database that it replaces is kept as " << kept->string() << ".\n";
  return {};
}

const Registration backup_registration([] {
  static std::string config;
  static std::string file;
  return Command{
      "backup",
      "Copy the database to one checked file; works while the daemon runs",
      "pondwatch backup /media/usb --config farm.toml",
      {{"FILE,--out", &file, "A file, or a folder for a file named by the date", true}, config_option(config)},
      [] { return run_backup(config, file); }};
});

const Registration restore_registration([] {
  static std::string config;
  static std::string file;
  return Command{"restore",
                 "Put a backup in place while the daemon is stopped; the present database is kept beside it",
                 "pondwatch restore /media/usb/pondwatch-farm-20260301-060000.db --config farm.toml",
                 {{"FILE", &file, "From `pondwatch backup`", true}, config_option(config)},
                 [] { return run_restore(config, file); }};
});

}  // namespace
}  // namespace pondwatch
