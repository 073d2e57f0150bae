#include "service/workbench/replay/replay.hpp"

#include <iostream>

#include "proto/base/strings.hpp"
#include "service/cli/reader_options.hpp"

namespace pondwatch {
namespace {

const Registration replay_registration([] {
  static ReplayOptions options;
  static std::string sensitivity;
  return Command{
      "replay", "Run logged readings or recorded messages through the daemon's logic, and print what it would do",
      "pondwatch replay pond1.csv pond2.csv --species nile_tilapia --timezone Asia/Kolkata\n"
      "pondwatch replay p1.csv --config farm.toml --sensitivity high | grep '/alert\"'\n"
      "pondwatch replay --messages night.jsonl --config farm.toml | grep '\"contact\"'",
      with_reader_options(
          {{"FILE", &options.files, "Water logs; a file's name without its extension is its pond id"},
           {"--messages", &options.messages, "Instead of logs: JSON lines of time, topic and payload; - is stdin"},
           {"--config", &options.config, "The farm: its ponds' bands, zone, language, models and contacts"},
           {"--species", &options.species, "A preset (default whiteleg_shrimp)"},
           {"--model", &options.model, "An alert model from `train alert`, instead of the config's or built-in one"},
           {"--sensitivity", &sensitivity, "Of forecast alerts (default: the config's, else normal)", false,
            std::vector<std::string>(sensitivity_names.begin(), sensitivity_names.end())}},
          options.read),
      [] {
        options.sensitivity = parse_enum<Sensitivity>(sensitivity_names, sensitivity);
        return run_replay(options, std::cout);
      }};
});

}  // namespace
}  // namespace pondwatch
