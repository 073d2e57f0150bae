#include "service/workbench/demo/demo.hpp"

#include "service/cli/reader_options.hpp"

namespace pondwatch {
namespace {

const Registration demo_registration([] {
  static DemoOptions options;
  return Command{
      "demo", "Run a whole farm on a fast clock, with its own broker and dashboard",
      "pondwatch demo\n"
      "pondwatch demo --duration 0 --speed 60 --http-port 8080\n"
      "pondwatch demo --replay pond1.csv pond2.csv --species nile_tilapia",
      with_reader_options(
          {{"--replay", &options.replay, "Water logs to send instead of simulated readings, one per pond"},
           {"--species", &options.species, "A species preset"},
           {"--duration", &options.seconds, "Seconds to run; 0 for no limit. Default: 0 on a terminal, else 60"},
           {"--speed", &options.speed, "How many times faster the clock runs. Default: 600, or 3600 with --replay"},
           {"--mqtt-port", &options.mqtt_port, "The broker's loopback port; 0 for a free one"},
           {"--http-port", &options.http_port, "The dashboard's loopback port; 0 for a free one"}},
          options.read),
      [] { return run_demo(options); }};
});

}  // namespace
}  // namespace pondwatch
