// Putting data into the database, moving it, and keeping copies of it.
#include <iostream>
#include <utility>

#include "proto/base/strings.hpp"
#include "proto/system/clock.hpp"
#include "service/cli/options.hpp"
#include "service/reports/crop_report.hpp"
#include "service/setup/ownership.hpp"
#include "service/setup/rename_pond.hpp"
#include "service/store/backup.hpp"
#include "service/store/import.hpp"
#include "service/workbench/feed_import/feed_import.hpp"
#include "service/workbench/tables/water_log.hpp"

namespace pondwatch {
namespace {

struct ImportOptions {
  std::string file;
  bool dry_run = false;
  bool confirmed = false;
  std::optional<std::string> rows_of;
  ReadOptions read;
};

Result<> import_feed_log(const Config& config, const PondSettings& pond, Table table, const ImportOptions& options) {
  const auto& data_dir = config.farm.data_dir;
  const auto log = PONDWATCH_TRY(read_feed_log(std::move(table), options.read));
  auto history = PONDWATCH_TRY(store::Reader::open(data_dir).and_then(
      [&](const store::Reader& reader) { return load_feeding_history(reader, pond.id); }));
  const auto now = Clock().now().wall;
  auto prepared = PONDWATCH_TRY(prepare_feed_import({pond, config.farm, config.feeding}, std::move(history), log,
                                                    {options.read.pond, options.confirmed}, now));
  const auto count = prepared.records.size();
  std::string outcome = options.dry_run ? "nothing was stored (--dry-run)" : "the log holds nothing new";
  if (!options.dry_run && count > 0) {
    setup::create_files_as_owner_of(data_dir);
    PONDWATCH_TRY(store::import_records(data_dir, pond.id, std::move(prepared.records), now));
    outcome = fmt::format("{} record{} stored", count, count == 1 ? "" : "s");
  }
  for (const auto& line : prepared.notes) std::cout << line << '\n';
  std::cout << fmt::format("Pond {}: {}.\n", pond.id, outcome);
  return {};
}

Result<> import_water_log(const Config& config, const std::string& pond, Table table, const ImportOptions& options) {
  if (options.confirmed) return bad_input("--confirmed is for feed logs, and this file has no feed_g and count");
  auto log = PONDWATCH_TRY(read_water_log(std::exchange(table, {}), options.read));
  const auto now = Clock().now().wall;
  drop_misdated(log, now);
  const auto rows = screened(std::move(log.rows));
  for (const auto& line : log.description) std::cout << line << '\n';
  if (rows.empty()) return bad_input("{}: every row was kept out, so nothing was stored", printable(options.file, 250));

  std::string outcome = "nothing was stored (--dry-run)";
  if (!options.dry_run) {
    setup::create_files_as_owner_of(config.farm.data_dir);
    const auto imported = PONDWATCH_TRY(store::import_history(config.farm.data_dir, pond, rows, now));
    outcome = imported.new_samples == 0 ? "their samples were stored already"
                                        : fmt::format("{} samples added", imported.new_samples);
  }
  std::cout << fmt::format("Pond {}: {} readings from {} to {}; {}.\n", pond, rows.size(), rfc3339(rows.front().time),
                           rfc3339(rows.back().time), outcome);
  return {};
}

Result<> run_import(const Config& config, ImportOptions options) {
  const auto* pond = PONDWATCH_TRY(find_pond(config.farm, options.read.pond));
  options.read.pond = options.rows_of.value_or(pond->id);
  options.read.default_zone = config.farm.zone;
  auto table = PONDWATCH_TRY(Table::read(Path(options.file), options.read));
  if (is_feed_log(table, options.read)) return import_feed_log(config, *pond, std::move(table), options);
  return import_water_log(config, pond->id, std::move(table), options);
}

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
  static ImportOptions options;
  commands.push_back(
      {"import", "Store a logger's export or a feed log as a pond's history",
       "pondwatch import logger.csv --config farm.toml --pond p1 --dry-run\n"
       "pondwatch import feed-log.csv --config farm.toml --pond p1 --rows-of 7\n"
       "pondwatch import channel.csv --config farm.toml --pond p1 --column do_mg_l=field3 --date-format dmy",
       with_reader_options(
           {{"FILE", &options.file, "A logger's export, a spreadsheet's CSV or a feed log", true},
            config_option(),
            {"--pond", &options.read.pond, "The pond that was measured", true},
            {"--rows-of", &options.rows_of, "The pond's name in a file of several, if it is not its id"},
            {"--confirmed", &options.confirmed, "A feed log is right although it looks implausible"},
            {"--dry-run", &options.dry_run, "Say how the file is read, and store nothing"}},
           options.read),
       with_config(run_import, options)});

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
