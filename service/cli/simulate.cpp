#include "service/cli/command.hpp"
#include "service/workbench/demo/simulated_logs.hpp"

namespace pondwatch {
namespace {

const Registration simulate_registration([] {
  static SimulateOptions options;
  return Command{"simulate",
                 "Write the water and feed logs of simulated ponds",
                 "pondwatch simulate --out sim\n"
                 "pondwatch simulate --out sim --ponds 8 --days 90 --kind green --probe-faults --seed 7",
                 {{"--out", &options.out, "Folder to write to", true},
                  {"--ponds", &options.ponds, "How many ponds"},
                  {"--days", &options.days, "How many days"},
                  {"--species", &options.species, "A species preset"},
                  {"--kind",
                   &options.kind,
                   "Green ponds are short of oxygen most nights, aerated ones seldom",
                   false,
                   {"mixed", "green", "aerated"}},
                  {"--start", &options.start, "The first day; the sun keeps UTC"},
                  {"--interval", &options.interval_min, "Minutes between readings"},
                  {"--meals", &options.meals, "Meals a day"},
                  {"--probe-faults", &options.probe_faults, "Let probes fail, about once in ten days"},
                  {"--seed", &options.seed, "The same seed gives the same files"}},
                 [] { return write_simulated_logs(options); }};
});

}  // namespace
}  // namespace pondwatch
