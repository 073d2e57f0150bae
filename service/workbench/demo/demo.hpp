#pragma once

#include <optional>
#include <string>
#include <vector>

#include "service/workbench/tables/read_options.hpp"

namespace pondwatch {

struct DemoOptions {
  std::vector<std::string> replay;  // Water logs, one per pond. Without any, the ponds are simulated.
  ReadOptions read;
  std::string species = "whiteleg_shrimp";
  std::optional<double> seconds;  // Real ones. 0: until stopped. By default 0 on a terminal, else a minute.
  std::optional<double> speed;
  int mqtt_port = 0;  // 0: a free one.
  int http_port = 0;
};

// A whole farm on loopback and a fast clock, in a temporary folder, narrated on standard output. Returns when the time
// is up, the logs end, or on SIGINT or SIGTERM, leaving nothing behind.
Result<> run_demo(const DemoOptions& options);

}  // namespace pondwatch
