#include "service/reports/export.hpp"

#include <iostream>
#include <map>

#include "proto/system/clock.hpp"
#include "service/cli/command.hpp"
#include "service/cli/operator_input.hpp"
#include "service/config/config.hpp"
#include "service/reports/crop_table.hpp"

namespace pondwatch {
namespace {

struct ExportOptions {
  std::string table;
  std::string config;
  std::optional<std::string> pond;
  std::optional<std::string> from;
  std::optional<std::string> to;
  bool running = false;
};

Result<> run_export(const ExportOptions& options) {
  const auto config = PONDWATCH_TRY(load_config(options.config));
  const auto& farm = config.farm;
  const auto reader = PONDWATCH_TRY(store::Reader::open(farm.data_dir));
  ExportScope scope{options.pond};
  // A pond that has left the config still has its history.
  if (options.pond && options.pond != whole_farm && farm.find(*options.pond) == nullptr &&
      !PONDWATCH_TRY(reader.knows(*options.pond))) {
    return fail(find_pond(farm, *options.pond).error());
  }
  if (options.from) scope.period.from = PONDWATCH_TRY(parse_typed_time(*options.from, farm.zone));
  if (options.to) scope.period.to = PONDWATCH_TRY(parse_typed_time(*options.to, farm.zone));
  if (options.table == "crops") {
    if (options.from || options.to) return bad_input("--from and --to do not apply to crops");
    return write_crop_table(std::cout, farm, config.feeding, reader, scope.pond, options.running, Clock().now().wall);
  }
  const std::map<std::string, decltype(&export_readings)> writers{{"readings", export_readings},
                                                                  {"samples", export_samples},
                                                                  {"alerts", export_alerts},
                                                                  {"meals", export_meals},
                                                                  {"records", export_records}};
  return writers.at(options.table)(std::cout, reader, scope);
}

const Registration export_registration([] {
  static ExportOptions options;
  return Command{"export",
                 "Print what is stored as CSV; works while the daemon runs",
                 "pondwatch export samples --config farm.toml --pond p1 > p1.csv\n"
                 "pondwatch export alerts --config farm.toml --from 2026-03-01",
                 {{"TABLE",
                   &options.table,
                   "What to export",
                   true,
                   {"readings", "samples", "alerts", "meals", "records", "crops"}},
                  config_option(options.config),
                  {"--pond", &options.pond, "Only this pond"},
                  {"--from", &options.from, "From this local time, such as 2026-03-01 or \"2026-03-01 06:00\""},
                  {"--to", &options.to, "Up to this local time; a date alone means the midnight that starts it"},
                  {"--running", &options.running, "For crops: also those still in the water"}},
                 [] { return run_export(options); }};
});

}  // namespace
}  // namespace pondwatch
