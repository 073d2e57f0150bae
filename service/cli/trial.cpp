// Trying pondwatch, or a config, without a farm.
#include <iostream>

#include "proto/base/strings.hpp"
#include "service/cli/options.hpp"
#include "service/workbench/demo/demo.hpp"
#include "service/workbench/demo/simulated_logs.hpp"
#include "service/workbench/replay/replay.hpp"

namespace pondwatch {

void add_trial_commands(Commands& commands) {
  static DemoOptions demo;
  commands.push_back(
      {"demo", "Run a whole farm on a fast clock, with its own broker and dashboard",
       "pondwatch demo\n"
       "pondwatch demo --duration 0 --speed 60 --http-port 8080\n"
       "pondwatch demo --replay pond1.csv pond2.csv --species nile_tilapia",
       with_reader_options(
           {{"--replay", &demo.replay, "Water logs to send instead of simulated readings, one per pond"},
            {"--rows-of", &demo.read.pond, "The pond to take from a log of several"},
            {"--species", &demo.species, "A species preset"},
            {"--duration", &demo.seconds, "Seconds to run; 0 for no limit. Default: 0 on a terminal, else 60"},
            {"--speed", &demo.speed, "How many times faster the clock runs. Default: 600, or 3600 with --replay"},
            {"--mqtt-port", &demo.mqtt_port, "The broker's loopback port; 0 for a free one"},
            {"--http-port", &demo.http_port, "The dashboard's loopback port; 0 for a free one"}},
           demo.read),
       [] { return run_demo(demo); }});

  static ReplayOptions replay;
  static std::string sensitivity;
  commands.push_back(
      {"replay", "Run logged readings or recorded messages through the daemon's logic, and print what it would do",
       "pondwatch replay pond1.csv pond2.csv --species nile_tilapia --timezone Asia/Kolkata\n"
       "pondwatch replay p1.csv --config farm.toml --sensitivity high | grep '/alert\"'\n"
       "pondwatch replay --messages night.jsonl --config farm.toml | grep '\"contact\"'",
       with_reader_options(
           {{"FILE", &replay.files, "Water logs; a file's name without its extension is its pond id"},
            {"--rows-of", &replay.read.pond, "The pond to take from a log of several, if it is not the file's name"},
            {"--messages", &replay.messages, "Instead of logs: JSON lines of time, topic and payload; - is stdin"},
            {"--config", &replay.config, "The farm: its ponds' bands, zone, language, models and contacts"},
            {"--species", &replay.species, "A preset (default whiteleg_shrimp)"},
            {"--model", &replay.model, "An alert model from `train alert`, instead of the config's or built-in one"},
            {"--sensitivity", &sensitivity, "Of forecast alerts (default: the config's, else normal)", false,
             std::vector<std::string>(sensitivity_names.begin(), sensitivity_names.end())}},
           replay.read),
       [] {
         replay.sensitivity = parse_enum<Sensitivity>(sensitivity_names, sensitivity);
         return run_replay(replay, std::cout);
       }});

  static SimulateOptions simulate;
  commands.push_back({"simulate",
                      "Write the water and feed logs of simulated ponds",
                      "pondwatch simulate --out sim\n"
                      "pondwatch simulate --out sim --ponds 8 --days 90 --kind green --probe-faults --seed 7",
                      {{"--out", &simulate.out, "Folder to write to", true},
                       {"--ponds", &simulate.ponds, "How many ponds"},
                       {"--days", &simulate.days, "How many days"},
                       {"--species", &simulate.species, "A species preset"},
                       {"--kind",
                        &simulate.kind,
                        "Green ponds are short of oxygen most nights, aerated ones seldom",
                        false,
                        {"mixed", "green", "aerated"}},
                       {"--start", &simulate.start, "The first day; the sun keeps UTC"},
                       {"--interval", &simulate.interval_min, "Minutes between readings"},
                       {"--meals", &simulate.meals, "Meals a day"},
                       {"--probe-faults", &simulate.probe_faults, "Let probes fail, about once in ten days"},
                       {"--seed", &simulate.seed, "The same seed gives the same files"}},
                      [] { return write_simulated_logs(simulate); }});
}

}  // namespace pondwatch
