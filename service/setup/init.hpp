#pragma once

#include <string>
#include <vector>

#include "proto/system/files.hpp"
#include "service/setup/sample_config.hpp"

namespace pondwatch::setup {

// A farm here belongs to the installed services. Anywhere else, it belongs to whoever makes it.
inline constexpr const char* system_folder = "/etc/pondwatch";

struct InitRequest {
  std::string folder = system_folder;
  FarmChoices choices;
  std::vector<std::string> accounts;  // Beyond one for each role.
  bool refresh = false;               // Keep the config, passwords and broker settings that exist.
  bool force = false;                 // Replace them.
};

// Writes the config, the accounts' passwords and Mosquitto's files; nothing unless all of them could be worked out.
// Returns what to tell the user.
Result<std::string> init_farm(const InitRequest& request);

}  // namespace pondwatch::setup
