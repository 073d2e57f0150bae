#pragma once

#include <string>

#include "service/config/config.hpp"

namespace pondwatch {

// What `pondwatch status` prints, from the data folder alone: it needs neither the daemon nor the broker.
Result<std::string> farm_status(const Config& config, Time now, bool as_json);

}  // namespace pondwatch
