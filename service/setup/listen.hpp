#pragma once

#include <ostream>

#include "service/config/config.hpp"

namespace pondwatch::setup {

// Prints what each message on the broker is read as, until the time is up or someone interrupts, and then what each
// source lacks. It has a client id of its own, and publishes and stores nothing.
Result<> listen_to_devices(const Config& config, Millis span, std::ostream& out);

}  // namespace pondwatch::setup
