#pragma once

#include <string>
#include <vector>

#include "service/config/config.hpp"

namespace pondwatch::setup {

// What is allowed but probably wrong, worded for an installer.
std::vector<std::string> config_warnings(const Config& config);

// The services whose session at the broker another account could take.
std::vector<std::string> client_id_warnings(const Config& config);

}  // namespace pondwatch::setup
