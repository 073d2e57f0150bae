#include "service/daemon/replay.hpp"

#include <cstdio>
#include <nlohmann/json.hpp>

#include "models/alert/model.hpp"
#include "proto/base/strings.hpp"
#include "proto/codec/messages.hpp"
#include "proto/system/log.hpp"
#include "service/cli/reader_options.hpp"
#include "service/config/config.hpp"
#include "service/workbench/tables/water_log.hpp"

namespace pondwatch {
namespace {

struct ReplayOptions {
  std::vector<std::string> files;
  std::optional<std::string> species;
  std::optional<std::string> model;
  std::optional<std::string> config;
  std::string sensitivity = "normal";
  ReadOptions read;
};

Result<PondSettings> replayed_pond(const Path& file, const ReplayOptions& options, const FarmSettings& configured) {
  const auto id = file.stem().string();
  if (!valid_id(id) || id == whole_farm) {
    return bad_input("{}: a file's name is its pond id, so it needs 1 to 64 bytes without + or #", file.string());
  }
  const auto* known = configured.find(id);
  PondSettings pond{id, known != nullptr ? known->name : id};
  if (known != nullptr && !options.species) {
    pond.species = known->species;
  } else if (options.config && !options.species) {
    return fail(find_pond(configured, id).error().during(file.string()));
  } else {
    pond.species = PONDWATCH_TRY(find_species(options.species.value_or("whiteleg_shrimp")));
  }
  return pond;
}

Result<> run_replay(ReplayOptions options) {
  const auto configured = options.config ? PONDWATCH_TRY(load_config(*options.config)).farm : FarmSettings{};
  options.read.default_zone = configured.zone;
  FarmSettings farm;
  farm.id = configured.id;
  farm.language = configured.language;
  const Models models{PONDWATCH_TRY(options.model ? load_alert_model(*options.model) : builtin_alert_model()), nullptr,
                      parse_enum<Sensitivity>(sensitivity_names, options.sensitivity).value()};

  std::vector<std::vector<TimedValues>> logs;
  for (const auto& file : options.files) {
    auto water = PONDWATCH_TRY(read_water_log(Path(file), options.read));
    for (const auto& line : water.description) log::info("{}: {}", printable(file, 200), line);
    if (!farm.add(PONDWATCH_TRY(replayed_pond(file, options, configured)))) {
      return bad_input("{}: an earlier file has the same name, and a file's name is its pond id", file);
    }
    if (logs.empty()) farm.zone = water.zone;
    // The forecast depends on the time of day, and a farm has one.
    if (!water.rows.empty() && water.zone.to_local(water.rows[0].time) != farm.zone.to_local(water.rows[0].time)) {
      return bad_input("{} is in another time zone than {}; replay them apart, or give --timezone", file,
                       options.files.front());
    }
    logs.push_back(std::move(water.rows));
  }

  replay_logs(farm, models, logs, [](std::string_view topic, std::string_view payload) {
    const auto line = fmt::format("{{\"topic\":{},\"payload\":{}}}\n", json_text(topic), payload);
    if (std::fwrite(line.data(), 1, line.size(), stdout) != line.size()) {
      throw std::runtime_error("cannot write to standard output");
    }
  });
  return {};
}

const Registration replay_registration([] {
  static ReplayOptions options;
  return Command{
      "replay", "Run logged readings through the daemon's logic and print each message that it would publish",
      "pondwatch replay pond1.csv pond2.csv --species nile_tilapia --timezone Asia/Kolkata\n"
      "pondwatch replay p1.csv --config farm.toml --sensitivity high | grep '/alert\"'",
      with_reader_options(
          {{"FILE", &options.files, "Water logs; a file's name without its extension is its pond id", true},
           {"--species", &options.species, "A preset (default whiteleg_shrimp)"},
           {"--config", &options.config, "Take the bands, zone and language of the ponds with these ids from here"},
           {"--model", &options.model, "An alert model from `train alert`, instead of the built-in one"},
           {"--sensitivity", &options.sensitivity, "Of forecast alerts", false,
            std::vector<std::string>(sensitivity_names.begin(), sensitivity_names.end())}},
          options.read),
      [] { return run_replay(options); }};
});

}  // namespace
}  // namespace pondwatch
