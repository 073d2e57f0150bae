#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "proto/types/forecast.hpp"
#include "service/workbench/tables/read_options.hpp"

namespace pondwatch {

struct ReplayOptions {
  std::vector<std::string> files;       // Water logs,
  std::optional<std::string> messages;  // or a file of messages; "-" is standard input.
  std::optional<std::string> config;
  // These take the place of what the config says.
  std::optional<std::string> species;
  std::optional<std::string> model;
  std::optional<Sensitivity> sensitivity;
  ReadOptions read;
};

// Prints what the daemon would have done, as JSON lines.
Result<> run_replay(const ReplayOptions& options, std::ostream& out);

}  // namespace pondwatch
