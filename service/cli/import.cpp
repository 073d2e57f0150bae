#include "service/store/import.hpp"

#include <iostream>

#include "proto/base/strings.hpp"
#include "proto/system/clock.hpp"
#include "service/cli/reader_options.hpp"
#include "service/config/config.hpp"
#include "service/setup/ownership.hpp"
#include "service/workbench/tables/water_log.hpp"

namespace pondwatch {
namespace {

struct ImportOptions {
  std::string file;
  std::string config;
  bool dry_run = false;
  ReadOptions read;
};

Result<> run_import(ImportOptions options) {
  const auto config = PONDWATCH_TRY(load_config(options.config));
  const auto& pond = options.read.pond;
  PONDWATCH_TRY(find_pond(config.farm, pond));
  options.read.default_zone = config.farm.zone;
  auto log = PONDWATCH_TRY(read_water_log(Path(options.file), options.read));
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

const Registration import_registration([] {
  static ImportOptions options;
  return Command{"import", "Store a logger's export as a pond's history",
                 "pondwatch import logger.csv --config farm.toml --pond p1 --dry-run\n"
                 "pondwatch import channel.csv --config farm.toml --pond p1 --column do_mg_l=field3 --date-format dmy",
                 with_reader_options({{"FILE", &options.file, "A logger's export or a spreadsheet's CSV", true},
                                      config_option(options.config),
                                      {"--pond", &options.read.pond, "The pond that was measured", true},
                                      {"--dry-run", &options.dry_run, "Say how the file is read, and store nothing"}},
                                     options.read),
                 [] { return run_import(options); }};
});

}  // namespace
}  // namespace pondwatch
