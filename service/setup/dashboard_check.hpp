#pragma once

#include <optional>
#include <string>

#include "service/config/config.hpp"

namespace pondwatch::setup {

// Fails on what would keep the daemon's dashboard from starting. A port that is in use may be free by then, and gives
// only a warning.
Result<std::optional<std::string>> check_dashboard(const Config& config);

}  // namespace pondwatch::setup
